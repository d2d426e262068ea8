"""Tests keys and signatures against OpenSSL's command, and updates of monitors that have a key."""

import os
import re
import shlex
import struct
import subprocess
import zlib
from pathlib import Path

from emulated import BoardTest, firmware
from user import INGOT, MONITOR


def openssl(*arguments: str) -> bytes:
    return subprocess.run(["openssl", *arguments], check=True, capture_output=True).stdout


def forge(source: str, forgery: str) -> None:
    """Changes one bit of a signed plan's weights, and makes its checksum right again."""
    data = bytearray(Path(source).read_bytes())
    data[data.index(struct.pack("<2f", 100, 101))] ^= 1
    struct.pack_into("<I", data, 16, zlib.crc32(data[:16] + data[20:-80]))
    Path(forgery).write_bytes(data)


class Keys(BoardTest):
    def test_openssl_verifies_a_signature_and_makes_the_same(self) -> None:
        self.ingot("keygen")
        plan = Path("old.plan").read_bytes()
        self.ingot("sign", "old.plan", "--key", "ingot-key.pem", "--counter", "010")
        signed = Path("old.plan").read_bytes()
        self.assertEqual(signed[:-64], plan + struct.pack("<4sIII", b"INGA", 1, 10, 0))
        Path("message").write_bytes(signed[:-64])
        Path("signature").write_bytes(signed[-64:])
        raw = "pkeyutl", "-rawin", "-in", "message"
        openssl(*raw, "-verify", "-pubin", "-inkey", "ingot-key.pub.pem", "-sigfile", "signature")
        self.assertEqual(openssl(*raw, "-sign", "-inkey", "ingot-key.pem"), signed[-64:])
        self.ingot("selftest", "old.plan")

    def test_keys_that_openssl_made(self) -> None:
        openssl("genpkey", "-algorithm", "ed25519", "-out", "k.pem")
        openssl("pkey", "-in", "k.pem", "-outform", "DER", "-out", "k.der")
        openssl("pkey", "-in", "k.pem", "-pubout", "-outform", "DER", "-out", "public.der")
        self.ingot("sign", "old.plan", "--key", "k.der", "--counter", "3")
        self.assertIn(
            "counter is 3", self.ingot("verify", "old.plan", "--key", "public.der").stdout
        )
        self.ingot("pubkey", "k.pem", "-o", "public.pem")
        self.assertEqual(
            Path("public.pem").read_bytes(), openssl("pkey", "-in", "k.pem", "-pubout")
        )
        self.ingot("pubkey", "public.pem", "-o", "my-key.h")
        numbers = re.findall(
            r"\w+", Path("my-key.h").read_text().split("my_key[32]")[1].split("{")[1]
        )
        self.assertEqual(bytes(int(n, 0) for n in numbers), Path("public.der").read_bytes()[-32:])

    def test_an_encrypted_key(self) -> None:
        openssl("genpkey", "-algorithm", "ed25519", "-aes256", "-pass", "pass:sesame", "-out", "k")
        for passphrase, printed in ("barley", "passphrase is wrong"), ("sesame", "signed with"):
            # With no terminal, OpenSSL reads the passphrase from standard input.
            done = subprocess.run(
                [INGOT, "sign", "old.plan", "--key", "k"],
                input=f"{passphrase}\n",
                text=True,
                capture_output=True,
                start_new_session=True,
            )
            self.assertIn(printed, done.stdout + done.stderr)

    def test_a_private_key_stays_private_and_is_never_replaced(self) -> None:
        self.addCleanup(os.umask, os.umask(0))
        self.ingot("keygen", "-o", "k.pem")
        self.assertEqual(Path("k.pem").stat().st_mode & 0o777, 0o600)
        Path("link.pem").symlink_to("elsewhere")
        for name in "k.pem", "k.key", "link.pem":
            self.refuses(["keygen", "-o", name], "never replaced")
        self.refuses(["keygen", "-o", "absent/k.pem"], "No such file")
        self.refuses(["pubkey", "k.pub.pem", "-o", "k.pem"], "no public key")
        self.refuses(["sign", "old.plan", "--key", "k.pem", "-o", "k.pem"], "would replace the key")
        Path("k.pem").chmod(0o644)
        self.assertIn("chmod 600", self.ingot("sign", "old.plan", "--key", "k.pem").stderr)

    def test_signing_again_replaces_the_signature_and_keeps_the_counter(self) -> None:
        self.ingot("keygen", "-o", "a.pem")
        self.ingot("keygen", "-o", "b.pem")
        self.ingot("sign", "old.plan", "--key", "a.pem", "--counter", "4294967295", "-o", "s.plan")
        self.ingot("sign", "s.plan", "--key", "b.pem")
        self.assertEqual(Path("s.plan").read_bytes()[:-80], Path("old.plan").read_bytes())
        self.assertIn("4294967295", self.ingot("verify", "s.plan", "--key", "b.pub.pem").stdout)
        self.refuses(["verify", "s.plan", "--key", "a.pub.pem"], "another key")
        self.refuses(["verify", "old.plan", "--key", "a.pub.pem"], "not signed")

    def test_what_cannot_sign(self) -> None:
        self.ingot("keygen", "-o", "k.pem")
        openssl("genpkey", "-algorithm", "ed448", "-out", "ed448.pem")
        Path("empty").touch()
        for key, cause in (
            ("k.pub.pem", "needs the private one"),
            ("ed448.pem", "of type ED448"),
            ("new.plan", "holds no key"),
            ("empty", "holds no key"),
        ):
            self.refuses(["sign", "old.plan", "--key", key], cause)
        for counter in "-1", "1.5", "4294967296":
            self.refuses(["sign", "old.plan", "--key", "k.pem", f"--counter={counter}"], status=2)
        self.refuses(["sign", "old.onnx", "--key", "k.pem"], "not an Ingot plan")
        Path("old.plan").write_bytes(Path("old.plan").read_bytes() + b"mine")
        self.refuses(["sign", "old.plan", "--key", "k.pem"], "other data")


class Updates(BoardTest):
    def sign_plans(self, monitor: Path) -> None:
        """Signs old.plan and new.plan for `monitor`, and makes the plans that it must refuse."""
        key = "--key", f"{monitor}.pem"
        Path("unsigned.plan").write_bytes(Path("new.plan").read_bytes())
        self.ingot("sign", "old.plan", *key, "--counter", "5")
        self.ingot("sign", "new.plan", *key, "--counter", "5")
        self.ingot("sign", "new.plan", *key, "--counter", "4", "-o", "older.plan")
        self.ingot("sign", "new.plan", *key, "--counter", "6", "-o", "newer.plan")
        forge("new.plan", "changed.plan")
        self.ingot("keygen", "-o", "other.pem")
        self.ingot("sign", "new.plan", "--key", "other.pem", "-o", "foreign.plan")

    def check_refusals(self, command: str, *where: str) -> None:
        for plan, cause in (
            ("changed.plan", "was changed"),
            ("foreign.plan", "another key"),
            ("unsigned.plan", "not signed"),
            ("older.plan", "too old (the least is 5)"),
        ):
            self.refuses([command, plan, *where], cause)

    def check_board(self, board: str) -> None:
        monitor = firmware(board, "signed-monitor")
        self.refuses(["flash", "old.plan", "--monitor", monitor, "-o", "a.hex"], "not signed")
        self.sign_plans(monitor)
        self.refuses(["flash", "foreign.plan", "--monitor", monitor, "-o", "a.hex"], "another key")
        emulator, text = self.start(board, "--monitor", monitor)
        self.assertIn("ok 2 - step 0 'old'", text)
        port = "--port", emulator.port
        self.check_refusals("flash", *port)
        self.check_refusals("selftest", *port)
        self.check_boots(emulator, "old")

        self.ingot("bench", "new.plan", "--runs", "1", *port)
        self.assertIn("] 100% of", self.ingot("flash", "new.plan", *port).stderr)
        self.check_refusals("flash", *port)  # These go to RAM, so the rollback survives them.
        self.check_boots(emulator, "new")
        self.ingot("rollback", *port)
        self.check_boots(emulator, "old")
        self.ingot("flash", "newer.plan", *port)
        self.refuses(["rollback", *port], "too old (the least is 6)")

    def test_cortex_m4(self) -> None:
        self.check_board("mps2-an386")

    def test_cortex_m0(self) -> None:
        self.check_board("microbit")

    def test_linux(self) -> None:
        monitor = MONITOR.with_name("signed-monitor")
        via = "--via", shlex.join([str(monitor), "boot.plan"])
        self.sign_plans(monitor)
        Path("boot.plan").write_bytes(Path("unsigned.plan").read_bytes())
        done = subprocess.run([monitor, "boot.plan"], input=b"", capture_output=True)
        self.assertIn(b"Bail out! the plan is not signed", done.stdout)
        self.ingot("flash", "old.plan", *via)
        self.check_refusals("flash", *via)
        self.check_refusals("selftest", *via)
        self.ingot("flash", "new.plan", *via)
        self.ingot("rollback", *via)
        self.assertEqual(Path("boot.plan").read_bytes(), Path("old.plan").read_bytes())
        self.ingot("flash", "newer.plan", *via)
        self.refuses(["rollback", *via], "too old")

    def test_a_monitor_with_no_key_takes_a_signed_plan_and_says_so(self) -> None:
        self.ingot("keygen")
        self.ingot("sign", "old.plan", "--key", "ingot-key.pem")
        done = self.ingot("flash", "old.plan", "--via", shlex.join([str(MONITOR), "boot.plan"]))
        self.assertIn("has no key", done.stderr)
