"""Builds the command for a system, with its libraries linked in."""

import shutil
import sys
import sysconfig
from pathlib import Path

from libraries import build_libraries
from systems import JOBS, ROOT, WORK, System, run

WHEEL_SYSTEM = "linux-x86_64"


def stable_abi_headers() -> Path:
    """Returns the headers of Python 3.12, which Debian 12 lacks."""
    folder = WORK / "python3.12"
    if not folder.exists():
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if conda is None:
            sys.exit("error: the wheel needs Python 3.12's headers; put micromamba on the PATH")
        channel = "--override-channels", "-c", "conda-forge"
        run(conda, "create", "--yes", "--no-deps", "--prefix", folder, *channel, "python=3.12")
    return folder / "include/python3.12"


def build_command(system: System) -> Path:
    """Returns the build's folder, from which CMake can install."""
    system.write_toolchain()
    build_libraries(system)
    print(f"building Ingot for {system.name}", flush=True)
    settings: dict[str, str | Path] = {
        "CMAKE_BUILD_TYPE": "Release",
        # nanobind and Asio would warn about what they use of a newer libc++.
        "CMAKE_CXX_FLAGS_RELEASE": "-O2 -DNDEBUG -Wno-deprecated-declarations",
        "CMAKE_EXE_LINKER_FLAGS": "-s",
        "CMAKE_MODULE_LINKER_FLAGS": "-s",
        "CMAKE_TOOLCHAIN_FILE": system.toolchain_file,
        "INGOT_HOST_TOOLS": "ON",
        "INGOT_LIBRARY_PREFIX": system.prefix,
    }
    if system.name == WHEEL_SYSTEM:
        settings |= {
            "INGOT_PYTHON": "ON",
            "INGOT_STABLE_ABI_HEADERS": stable_abi_headers(),
            "Python_EXECUTABLE": sys.executable,
            "Python_INCLUDE_DIR": sysconfig.get_path("include"),
        }
    folder = system.folder / "ingot"
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    run("cmake", "-GNinja", "-S", ROOT, "-B", folder, *definitions)
    run("cmake", "--build", folder, "-j", JOBS)
    return folder
