"""Assembles each system's packages from its build."""

import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

from libraries import HEADERS, RECIPES
from systems import ROOT, System, run

# These builds of Debian's GCC give the libraries that users link, since those need no libc++.
RUNTIME_PRESETS = {"linux-x86_64": "release", "linux-aarch64": "linux-aarch64"}
DEBIAN_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
HOST_COMMAND = ROOT / "build/release/bin/ingot"
TOOLS = Path(sys.executable).parent

CONTROL = """\
Package: ingot
Version: {version}
Architecture: {architecture}
Maintainer: The Ingot project
Section: devel
Priority: optional
Installed-Size: {kibibytes}
Depends: libc6 (>= 2.28)
Recommends: qemu-system-arm, qemu-system-misc, qemu-user, libstdc++6-arm64-cross,
 libstdc++6-armhf-cross
Suggests: gcc-arm-none-eabi, libstdc++-arm-none-eabi-newlib, gcc-riscv64-unknown-elf,
 picolibc-riscv64-unknown-elf, libvulkan1
Description: inference runtime for embedded and edge devices
 A compiler from ONNX and TFLite models to plans, the runtime that executes
 them with no heap, and the monitors for emulated and real boards.
"""


def version() -> str:
    return run(HOST_COMMAND, "--version").split()[1]


def install(build: Path, prefix: Path, *components: str) -> None:
    for component in components:
        run("cmake", "--install", build, "--prefix", prefix, "--component", component)


def add_licences(folder: Path) -> None:
    """Copies Debian's statement of each library's licence, and those of Zig's libraries."""
    folder.mkdir(parents=True)
    for package in (*HEADERS, *RECIPES):
        shutil.copy(Path("/usr/share/doc", package, "copyright"), folder / package)
    (zig,) = TOOLS.parent.glob("lib/*/site-packages/ziglang")
    shutil.copy(zig / "lib/libcxx/LICENSE.TXT", folder / "libc++")
    shutil.copy(zig / "lib/libc/mingw/COPYING", folder / "mingw-w64")
    shutil.copy(zig / "LICENSE", folder / "zig")


def fill_prefix(system: System, build: Path, prefix: Path) -> None:
    if system.name in RUNTIME_PRESETS:
        install(ROOT / "build" / RUNTIME_PRESETS[system.name], prefix, "runtime")
        shutil.copy(build / "bin/ingot-monitor", prefix / "bin")
    install(build, prefix, "tools", "manual")
    add_licences(prefix / "lib/ingot/licences")
    if system.cmake_name != "Windows":
        for path, text in desk_files().items():
            (prefix / path).parent.mkdir(parents=True, exist_ok=True)
            (prefix / path).write_text(text)


def desk_files() -> dict[str, str]:
    """Returns the manual page and the shells' completions, by their places in a prefix."""
    return {
        "share/man/man1/ingot.1": run(HOST_COMMAND, "manual"),
        "share/bash-completion/completions/ingot": run(HOST_COMMAND, "completion", "bash"),
        "share/zsh/vendor-completions/_ingot": run(HOST_COMMAND, "completion", "zsh"),
        "share/fish/vendor_completions.d/ingot.fish": run(HOST_COMMAND, "completion", "fish"),
    }


def owned_by_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="root", gname="root", deep=False)


def make_archive(system: System, build: Path, stage: Path, out: Path) -> Path:
    """Makes a tarball, or for Windows a zip file. Returns the folder that it holds."""
    prefix = stage / f"ingot-{version()}-{system.name}"
    fill_prefix(system, build, prefix)
    if system.cmake_name == "Windows":
        with zipfile.ZipFile(out / f"{prefix.name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(prefix.rglob("*")):
                archive.write(path, path.relative_to(stage))
    else:
        with tarfile.open(out / f"{prefix.name}.tar.gz", "w:gz") as tarball:
            tarball.add(prefix, prefix.name, filter=owned_by_root)
    return prefix


def make_deb(system: System, prefix: Path, stage: Path, out: Path) -> None:
    root = stage / "deb"
    shutil.copytree(prefix, root / "usr")
    run("gzip", "-9n", root / "usr/share/man/man1/ingot.1")
    size = sum(path.stat().st_size for path in root.rglob("*") if path.is_file())
    (root / "DEBIAN").mkdir()
    architecture = DEBIAN_ARCHITECTURES[system.processor]
    control = CONTROL.format(version=version(), architecture=architecture, kibibytes=size // 1024)
    (root / "DEBIAN/control").write_text(control)
    run("dpkg-deb", "--root-owner-group", "-Zgzip", "--build", root, out)


def make_wheel(build: Path, stage: Path, out: Path) -> None:
    """Adds the build's binaries to a wheel of the Python files, and has auditwheel name it."""
    only_python = "--no-deps", "--no-build-isolation", "-Cwheel.cmake=false"
    run(TOOLS / "pip", "wheel", ROOT, *only_python, "-Cwheel.platlib=true", "-w", stage / "pure")
    run(TOOLS / "wheel", "unpack", *stage.glob("pure/*.whl"), "-d", stage / "unpacked")
    (package,) = stage.glob("unpacked/*/ingot")
    install(build, package, "tools", "python")
    add_licences(package / "lib/ingot/licences")
    run(TOOLS / "wheel", "pack", package.parent, "-d", stage)
    tags = "--python-tag=cp311", "--abi-tag=abi3", "--platform-tag=linux_x86_64"
    run(TOOLS / "wheel", "tags", "--remove", *tags, *stage.glob("*.whl"))
    policy = "--plat=manylinux_2_28_x86_64", "--only-plat"
    run(TOOLS / "auditwheel", "repair", *policy, "-w", out, *stage.glob("*.whl"), PATH=str(TOOLS))
