"""Tests the installations from a git URL, with pip and with CMake's FetchContent."""

import os
import shutil
import sys
import unittest
from pathlib import Path

from trial import FETCH, PROJECT, ROOT, Trial, run


class FromGit(Trial):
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

    @unittest.skipUnless(os.environ.get("INGOT_SLOW"), "IT IS SLOW, so only with INGOT_SLOW=1")
    def test_fetching_with_no_command_at_hand(self):
        self.check_project(*self.fetching())

    def test_pip(self):
        run(sys.executable, "-m", "venv", "venv")
        run("venv/bin/pip", "install", f"git+{self.git_url()}")
        shutil.rmtree("source")
        self.check_readme(self.here / "venv/bin")
        self.check_command(["venv/bin/ingot"], "virt-rv32", "linux-armv7")
        run("venv/bin/ingot", "flash", "digits.plan", "--board", "netduinoplus2", "-o", "image.hex")
        script = "import ingot; print(ingot.load('digits.plan').runner().self_test())"
        self.assertIn("# checked 9 of 9 steps", run("venv/bin/python", "-c", script))
