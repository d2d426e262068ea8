"""Makes the packages of the systems that are named, or of all, in build/packages."""

import argparse
import os
import tempfile
from pathlib import Path

from archives import make_archive, make_deb, make_wheel
from command import WHEEL_SYSTEM, build_command
from systems import ROOT, SYSTEMS, System

OUT = ROOT / "build/packages"


def package(system: System) -> None:
    build = build_command(system)
    with tempfile.TemporaryDirectory() as name:
        stage = Path(name)
        prefix = make_archive(system, build, stage, OUT)
        if system.cmake_name == "Linux":
            make_deb(system, prefix, stage, OUT)
        if system.name == WHEEL_SYSTEM:
            make_wheel(build, stage, OUT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", metavar="SYSTEM", help=", ".join(SYSTEMS))
    names = parser.parse_args().systems or list(SYSTEMS)
    if unknown := [name for name in names if name not in SYSTEMS]:
        parser.error(f"there is no system '{unknown[0]}'; choose from {', '.join(SYSTEMS)}")
    os.umask(0o022)
    OUT.mkdir(parents=True, exist_ok=True)
    for name in names:
        package(SYSTEMS[name])


if __name__ == "__main__":
    main()
