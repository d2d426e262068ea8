"""Tests the packages for x86-64 Linux, here and in a bare Debian 11."""

import os
import shutil
import sys
from pathlib import Path

from trial import PACKAGES, Trial, needs, run, unpack

# The two modules' oldest Pythons, and a recent one. Debian 11's own is too old.
PYTHONS = "3.11", "3.12", "3.14"


@needs("linux-x86_64")
class Linux(Trial):
    def test_deb(self):
        run("dpkg", "-x", *PACKAGES.glob("*_amd64.deb"), "root")
        self.check_prefix(self.here / "root/usr")
        self.assertIn("selftest", run("man", "-M", "root/usr/share/man", "ingot"))
        self.assertTrue(Path("root/usr/share/bash-completion/completions/ingot").exists())

    def test_tarball(self):
        prefix = unpack("linux-x86_64", ".")
        self.check_prefix(prefix)
        self.check_instruction_set(prefix / "bin/ingot")

    def test_wheel(self):
        (wheel,) = PACKAGES.glob("*-cp311-abi3-manylinux_2_28_x86_64.whl")
        verdict = " ".join(run(sys.executable, "-m", "auditwheel", "show", wheel).split())
        self.assertRegex(verdict, r'following platform tag: "manylinux_2_(17|2[0-8])_x86_64"')
        run(sys.executable, "-m", "venv", "venv")
        run("venv/bin/pip", "install", wheel)
        self.check_readme(self.here / "venv/bin")
        runner = "ingot.load('digits.plan').runner(board='mps2-an386')"
        script = f"import ingot; print({runner}.self_test())"
        self.assertIn("# checked 9 of 9 steps", run("venv/bin/python", "-c", script))
        self.assertTrue(list(Path("venv").rglob("ingot/py.typed")))

    def test_in_a_bare_debian_11(self):
        root = self.here / "root"
        mirror = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
        # Debian's scripts do not expect a space in the root's path.
        made = Path(run("mktemp", "-d").strip())
        for_numpy = "--include=libstdc++6"
        run("mmdebstrap", "--variant=essential", for_numpy, "bullseye", made, mirror[0])
        made.rename(root)
        inside = [*(["unshare", "--map-root-user"] if os.geteuid() else []), "chroot", root]
        shutil.copy("digits.tflite", root)
        shutil.copytree("data", root / "data")
        self.assertIn("2.31", run(*inside, "ldd", "--version"))
        self.check_command([*inside, f"/{unpack('linux-x86_64', root).name}/bin/ingot"])

        (wheel,) = PACKAGES.glob("*.whl")
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))))
        script = """
import ingot
print(ingot.compile("digits.tflite").runner().self_test())
try:
    ingot.compile("absent.onnx")
except ingot.Error as error:
    print(error)
"""
        for version in PYTHONS:
            with self.subTest(version):
                channel = "--override-channels", "-c", "conda-forge"
                packages = f"python={version}", "pip"
                run(conda, "create", "--yes", "--prefix", made, *channel, *packages)
                run(made / "bin/python", "-m", "pip", "download", wheel, "-d", root / "wheels")
                made.rename(root / version)
                python = *inside, f"/{version}/bin/python"
                run(*python, "-m", "pip", "install", "--no-index", "-f", "/wheels", "ingot")
                self.check_command([*inside, f"/{version}/bin/ingot"])
                self.assertRegex(
                    run(*python, "-c", script), "(?s)# checked 8 of 8.*cannot read absent"
                )
