"""The systems that the command is packaged for, and the compiler that builds for all of them.

Zig's package of Clang carries libc++ and every system's C headers, so it needs no SDK.
"""

import os
import shlex
import subprocess
import sysconfig
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build/portable"
JOBS = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))


def run(*command: str | Path, cwd: Path | None = None, **environment: str) -> str:
    """Runs a command and returns its output. If it fails, prints that output and exits."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode != 0:
        raise SystemExit(f"{done.stdout}\nerror: this failed: {shlex.join(map(str, command))}")
    return done.stdout


def write_if_changed(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


@dataclass(frozen=True)
class System:
    name: str
    zig_target: str  # It also names the oldest glibc or macOS that the programs start on.
    cmake_name: str
    gnu_triple: str
    openssl_target: str

    @property
    def processor(self) -> str:
        return self.zig_target.split("-")[0]

    @property
    def folder(self) -> Path:
        return WORK / self.name

    @property
    def prefix(self) -> Path:
        """The folder that holds the headers and archives of other projects' libraries."""
        return self.folder / "prefix"

    @property
    def toolchain_file(self) -> Path:
        return self.folder / "toolchain.cmake"

    def tool(self, name: str) -> Path:
        return self.folder / "bin" / name

    def write_toolchain(self) -> None:
        """Writes the compilers as scripts, since builds expect each tool to be one word."""
        zig = shlex.quote(f"{sysconfig.get_path('purelib')}/ziglang/zig")
        # Zig would add debug information and a sanitizer. A fused multiply-add would make a
        # library round differently on each processor.
        flags = (
            f"-target {self.zig_target} -g0 -fno-sanitize=undefined -ffp-contract=off "
            "-ffunction-sections -fdata-sections"
        )
        tools = {"cc": flags, "c++": flags, "ar": "", "ranlib": ""}
        for name, options in tools.items():
            write_if_changed(self.tool(name), f'#!/bin/sh\nexec {zig} {name} {options} "$@"\n')
            self.tool(name).chmod(0o755)
        settings = {
            "SYSTEM_NAME": self.cmake_name,
            "SYSTEM_PROCESSOR": self.processor,
            "C_COMPILER": self.tool("cc"),
            "CXX_COMPILER": self.tool("c++"),
            "AR": self.tool("ar"),
            "RANLIB": self.tool("ranlib"),
            "RC_COMPILER": "true",  # Only a DLL would need it.
            "INSTALL_NAME_TOOL": "true",
            "FIND_ROOT_PATH": self.prefix,
            **{f"FIND_ROOT_PATH_MODE_{kind}": "ONLY" for kind in ("INCLUDE", "LIBRARY", "PACKAGE")},
        }
        text = "".join(f'set(CMAKE_{name} "{value}")\n' for name, value in settings.items())
        write_if_changed(self.toolchain_file, text)


SYSTEMS = {
    system.name: system
    for system in (
        System(
            "linux-x86_64", "x86_64-linux-gnu.2.28", "Linux", "x86_64-pc-linux-gnu", "linux-x86_64"
        ),
        System(
            "linux-aarch64", "aarch64-linux-gnu.2.28", "Linux", "aarch64-linux-gnu", "linux-aarch64"
        ),
        System("windows-x86_64", "x86_64-windows-gnu", "Windows", "x86_64-w64-mingw32", "mingw64"),
        System(
            "macos-aarch64",
            "aarch64-macos.14.0",
            "Darwin",
            "aarch64-apple-darwin",
            "darwin64-arm64",
        ),
    )
}
