"""Runs clang-tidy in parallel on the sources of a build, but for those that it has passed before.

A pass is remembered by a digest of the source and all that it includes, the flags, the
configuration and clang-tidy's version. So it holds in any checkout, and no change escapes it.
"""

import argparse
import fcntl
import fnmatch
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ingot" / "tidy"
TIDY = [
    "clang-tidy-19",
    "--quiet",
    "--extra-arg=-Wno-unknown-warning-option",  # The builds' flags are GCC's.
    "--extra-arg=-Wno-ignored-optimization-argument",
    "--extra-arg=-Wno-deprecated-declarations",  # Clang finds one inside GCC 12's stable_sort.
]
# Nearly every unit of the host includes these, so they are parsed once into a precompiled header.
COMMON_HEADERS = (
    "algorithm bit chrono cmath deque filesystem fstream functional future map memory numeric "
    "optional random ranges set span thread unordered_map variant flatbuffers/flatbuffers.h "
    "fmt/format.h fmt/ranges.h"
)
# These flags do not matter to clang-tidy, and would keep units from sharing that header.
NEEDLESS = re.compile(r"-O.|-fPI[CE]|-fvisibility.*|-ftree-vectorize|-pthread|--param=.*")
PLUG_IN = Path(__file__).resolve().with_name("own_code_only.cpp")
PLUG_IN_FLAGS = ["-std=c++17", "-fno-rtti", "-isystem/usr/lib/llvm-19/include"]


def build_plug_in(settings: bytes) -> Path:
    """Builds it once for these settings, and has it check its own source."""
    library = CACHE / f"{hashlib.sha256(settings).hexdigest()}.so"
    if not library.exists():
        draft = library.with_suffix(f".{os.getpid()}")
        warnings = ["-Wall", "-Wextra", "-Werror"]
        subprocess.check_call(
            ["g++", *PLUG_IN_FLAGS, *warnings, "-shared", "-fPIC", PLUG_IN, "-o", draft]
        )
        subprocess.check_call([*TIDY, f"--load={draft}", PLUG_IN, "--", *PLUG_IN_FLAGS])
        draft.rename(library)
    return library


def parts_of(source: Path, build: Path) -> list[Path]:
    """The project's files that a source stands for. A unit in "Unity" includes several."""
    if source.parent.name != "Unity":
        return [] if source.is_relative_to(build) else [source]
    return [ROOT / name for name in re.findall(r'#include "(.*)"', source.read_text())]


def find_commands(build: Path, patterns: list[str]) -> dict[Path, list[str]]:
    """The command for each source that is, or includes, a file that matches a pattern."""
    commands = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        parts = [str(part.resolve()) for part in parts_of(source, build)]
        if any(fnmatch.filter(parts, f"{ROOT}/{pattern}") for pattern in patterns):
            words = shlex.split(entry["command"])
            commands[source] = [word for word in words if not NEEDLESS.fullmatch(word)]
    return commands


def flags_for_bare_metal(command: list[str]) -> list[str]:
    """Clang does not know where that compiler keeps its library's headers."""
    compiler = [word for word in command if word.endswith(("-none-eabi-g++", "-elf-g++"))]
    if not compiler:
        return []
    machine = [word for word in command if word.startswith(("-m", "--specs"))]
    ask = [*compiler, *machine, "-E", "-Wp,-v", "-xc++", "-"]
    lines = subprocess.run(ask, input="", capture_output=True, text=True).stderr.splitlines()
    folders = [Path(line.strip()).resolve() for line in lines if line.startswith(" /")]
    flags = [f"-isystem{folder}" for folder in folders if "gcc" not in folder.parts]
    return [f"--extra-arg={flag}" for flag in (*flags, "-Wno-unused-command-line-argument")]


@cache
def digest_file(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes().replace(bytes(ROOT), b"")).digest()


def digest(build: Path, command: list[str], settings: bytes) -> str:
    total = hashlib.sha256(settings)
    total.update(" ".join(command).replace(str(ROOT), "").encode())
    output = command.index("-o")
    list_includes = [*command[:output], *command[output + 2 :], "-M"]
    rule = subprocess.check_output(list_includes, cwd=build, text=True)
    for path in shlex.split(rule.replace("\\\n", " "))[1:]:
        total.update(digest_file(build / path))
    return total.hexdigest()


def is_for_host(command: list[str]) -> bool:
    """Whether it is ordinary C++ for this machine, which can use the precompiled header."""
    return Path(command[0]).name == "c++" and "-fno-exceptions" not in command


def precompile(folder: Path) -> Path:
    header, result = folder / "common.h", folder / "common.pch"
    header.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS.split()))
    flags = "-std=c++20 -DNDEBUG -DFMT_SHARED -DFLATBUFFERS_LOCALE_INDEPENDENT=0 -w"
    flags += " -fpch-instantiate-templates -xc++-header"
    subprocess.check_call(["clang++-19", *flags.split(), header, "-o", result])
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("patterns", nargs="*", default=["*"], help="paths from the project's root")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    commands = find_commands(build, arguments.patterns)
    if not commands:
        sys.exit(f"error: {build} compiles nothing that matches {arguments.patterns}")
    settings = subprocess.check_output([*TIDY, "--version"]) + (ROOT / ".clang-tidy").read_bytes()
    settings += PLUG_IN.read_bytes()
    CACHE.mkdir(parents=True, exist_ok=True)
    database = build / "tidy" / "compile_commands.json"
    database.parent.mkdir(exist_ok=True)
    entries = [
        {"directory": str(build), "file": str(source), "arguments": command}
        for source, command in commands.items()
    ]
    database.write_text(json.dumps(entries))
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # The check of another build may be making the plug-in.
        tidy = [*TIDY, "-p", str(database.parent), f"--load={build_plug_in(settings)}"]
    has_host_code = any(map(is_for_host, commands.values()))
    header = precompile(database.parent) if has_host_code else None

    def passes(source: Path) -> bool:
        stamp = CACHE / digest(build, commands[source], settings)
        if stamp.exists():
            return True
        flags = flags_for_bare_metal(commands[source])
        if is_for_host(commands[source]):
            flags = ["--extra-arg=-include-pch", f"--extra-arg={header}"]
        done = subprocess.run([*tidy, *flags, source], capture_output=True)
        if done.returncode == 0:
            stamp.touch()
        else:
            print((done.stdout + done.stderr).decode(errors="replace"), flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, commands))
    print(f"{sum(results)} of {len(results)} sources are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
