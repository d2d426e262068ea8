"""Fetches the source of a Debian package, with Debian's patches, from the machine's own mirrors."""

import functools
import shlex
import shutil
from pathlib import Path

from systems import WORK, run

SOURCES = WORK / "sources"


@functools.cache
def apt_options() -> list[str]:
    """Returns options for lists of source packages that are kept apart from the system's lists."""
    folder = SOURCES / "apt"
    (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
    line = "deb-src $(REPO_URI) $(RELEASE) main"
    # Of two archives that hold a version, apt uses the first.
    lines = [
        f"{found}\n"
        for label in ("Label: Debian", "Label: Debian-Security")
        for found in run("apt-get", "indextargets", "--format", line, label).splitlines()
    ]
    (folder / "sources.list").write_text("".join(dict.fromkeys(lines)))
    settings = {
        "Dir::Etc::sourcelist": folder / "sources.list",
        "Dir::Etc::sourceparts": "-",
        "Dir::State::lists": folder / "lists",
        "Dir::Cache": folder,
    }
    options = [f"-o{name}={value}" for name, value in settings.items()]
    run("apt-get", *options, "update")
    return options


def origin_of(package: str) -> list[str]:
    """Returns the name and the version of the source of an installed package."""
    return run("dpkg-query", "-W", "-f", "${source:Package} ${source:Version}", package).split()


def label_of(package: str) -> str:
    name, version = origin_of(package)
    return f"{name}-{version.split(':')[-1]}"


def source_of(package: str) -> Path:
    """Returns the folder with the source of the installed `package`, which the tests ran with.

    If Debian has since replaced that version, this is the source of the replacement.
    """
    name, version = origin_of(package)
    folder = SOURCES / label_of(package)
    if folder.exists():
        return folder
    if f" {version} |" in run("apt-cache", *apt_options(), "madison", name):
        name += f"={version}"
    part = SOURCES / "part"
    shutil.rmtree(part, ignore_errors=True)
    (part / "tree").mkdir(parents=True)
    listed = run("apt-get", *apt_options(), "source", "-qq", "--print-uris", "--only-source", name)
    for line in listed.splitlines():
        if not line.startswith("'"):
            continue
        uri, file, _, checksum = shlex.split(line)
        if ".tar." in file and not file.endswith(".asc"):
            run("/usr/lib/apt/apt-helper", "download-file", uri, part / file, checksum)
            strip = f"--strip-components={int('.orig.' in file)}"
            run("tar", "-xf", part / file, "-C", part / "tree", "--no-same-owner", strip)
    series = part / "tree/debian/patches/series"
    for line in series.read_text().splitlines() if series.exists() else []:
        for patch in line.partition("#")[0].split()[:1]:
            run("patch", "-p1", "-i", series.parent / patch, cwd=part / "tree")
    (part / "tree").rename(folder)
    shutil.rmtree(part)
    return folder
