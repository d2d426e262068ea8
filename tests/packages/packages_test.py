"""Tests that each way of installing Ingot can compile, run and self-test a model.

The tests work in a temporary folder outside the checkout. `./dev package --check` runs them. With
INGOT_SLOW=1, two more tests build everything from a git URL.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/cli"))
from snippets import blocks  # noqa: E402

PACKAGES, DIGITS = ROOT / "build/packages", ROOT / "examples/digits"
(_, PROJECT), (_, FETCH) = blocks("docs/install.md", "In a CMake project")
SLOW = unittest.skipUnless(
    os.environ.get("INGOT_SLOW"), "IT TAKES TEN MINUTES, so only with INGOT_SLOW=1"
)


def run(*command, **environment):
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


class Packages(unittest.TestCase):
    def setUp(self):
        self.here = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a b")))
        self.enterContext(contextlib.chdir(self.here))
        shutil.copy(DIGITS / "digits.tflite", ".")
        shutil.copytree(DIGITS / "data", "data")
        Path("main.c").write_text(blocks("docs/c-api.md")[0][1])

    def check_command(self, ingot, *boards):
        run(
            ingot,
            "compile",
            "digits.tflite",
            "-o",
            "digits.plan",
            "--target",
            "cortex-m4",
            "--test-data",
            "data",
        )
        run(ingot, "export", "digits.plan", "-o", "exported")
        for where in [[], *(["--board", board] for board in boards)]:
            self.assertIn(
                "int8 [1, 10]", run(ingot, "run", "digits.plan", "--data", "data", *where)
            )
            self.assertIn("# passed", run(ingot, "selftest", "digits.plan", *where))

    def check_project(self, text, *options, emulator=(), **environment):
        Path("CMakeLists.txt").write_text(text)
        run("cmake", "-B", "out", "-G", "Ninja", *options, **environment)
        run("cmake", "--build", "out", **environment)
        self.assertIn("a bar is a one", run(*emulator, "out/app"))

    def check_prefix(self, prefix):
        self.check_command(prefix / "bin/ingot", "microbit", "linux-aarch64")
        self.check_project(PROJECT.replace("C CXX", "C"), f"-DCMAKE_PREFIX_PATH={prefix}")
        flags = "$(pkg-config --cflags --libs ingot-platform ingot-vulkan)"
        run(
            "sh",
            "-c",
            f'eval "cc -std=c99 -Iout/app_models main.c {flags}" && ./a.out',
            PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig",
        )

    def check_pip(self, what, *boards):
        run(sys.executable, "-m", "venv", "venv")
        run("venv/bin/pip", "install", what)
        self.check_command("venv/bin/ingot", *boards)
        runner = f"ingot.load('digits.plan').runner(board='{''.join(boards)}')"
        script = f"import ingot; print({runner}.self_test())"
        self.assertIn("ok 2", run("venv/bin/python", "-c", script))
        self.assertTrue(list(Path("venv").rglob("ingot/py.typed")))

    def git_url(self):
        """Copies the working tree, with any uncommitted changes, to a new git repository.

        Returns that repository's URL.
        """
        shutil.copytree(
            ROOT,
            "source",
            ignore=lambda folder, _: ["build", ".git"] if Path(folder) == ROOT else [],
        )
        identity = "-c user.name=test -c user.email=test"
        run(
            "sh",
            "-c",
            f"cd source && git init -qb main && git add . && git {identity} commit -qm all",
        )
        return (self.here / "source").as_uri()

    def fetching(self):
        return PROJECT.replace(
            "find_package(ingot REQUIRED)", FETCH
        ), f"-DINGOT_URL={self.git_url()}"

    def test_deb(self):
        run("dpkg", "-x", *PACKAGES.glob("*.deb"), "root")
        self.check_prefix(self.here / "root/usr")

    def test_tarball(self):
        run("tar", "xf", *PACKAGES.glob("*.tar.gz"))
        (prefix,) = self.here.glob("ingot-*")
        self.assertRegex(run("ldd", prefix / "bin/ingot"), "libprotobuf.*lib/ingot/")
        self.check_prefix(prefix)

    def test_wheel(self):
        (wheel,) = PACKAGES.glob(f"*{sysconfig.get_platform().replace('-', '_')}.whl")
        self.check_pip(wheel, "mps2-an386")

    def test_fetching_in_a_cross_build_with_a_sysroot(self):
        libraries = Path("/usr/arm-linux-gnueabihf")
        Path("sysroot/usr").mkdir(parents=True)
        for name in "include", "lib":
            Path("sysroot/usr", name).symlink_to(libraries / name)
        # Mimics a vendor's SDK: the CPU flags are part of CC and CXX, and CMake searches only the
        # sysroot.
        compilers = {
            name: f"arm-linux-gnueabihf-{tool} -mcpu=cortex-a7"
            for name, tool in (("CC", "gcc"), ("CXX", "g++"))
        }
        sdk = [
            "-DCMAKE_SYSTEM_NAME=Linux",
            "-DCMAKE_SYSTEM_PROCESSOR=arm",
            f"-DCMAKE_SYSROOT={self.here}/sysroot",
        ]
        sdk += [
            f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY", "PACKAGE")
        ]
        path = f"{ROOT}/build/release/bin:{os.environ['PATH']}"
        self.check_project(
            *self.fetching(),
            *sdk,
            "-DCMAKE_BUILD_TYPE=Debug",
            emulator=["qemu-arm", "-L", libraries],
            PATH=path,
            **compilers,
        )
        self.assertIn(b"armv7", Path("out/app_models/digits.plan").read_bytes())

    @SLOW
    def test_fetching_with_no_command_at_hand(self):
        self.check_project(*self.fetching())

    @SLOW
    def test_pip_from_a_git_url(self):
        self.check_pip(f"git+{self.git_url()}")
