"""Splits and builds `.plans` files, which hold consecutive plans, each padded to 16 bytes.

plans.py split FOLDER        writes each plan of every frozen version to a file in FOLDER
plans.py join FOLDER FILE    writes FILE with a few plans for each kernel that has none frozen,
                             chosen from those that the tests wrote with INGOT_RECORD=FOLDER
"""

import sys
from itertools import groupby
from pathlib import Path


def padded(size):
    return -(-size // 16) * 16


def split(folder):
    for file in Path(__file__).parent.glob("*/*.plans"):
        data = file.read_bytes()
        while data:
            size = int.from_bytes(data[12:16], "little")
            Path(folder, data[16:20].hex()).write_bytes(data[:size])
            data = data[padded(size) :]


def join(folder, file):
    chosen, frozen = (
        [],
        b"".join(path.read_bytes() for path in Path(__file__).parent.glob("*/*.plan*")),
    )
    for name, paths in groupby(
        sorted(Path(folder).iterdir()), lambda path: path.name.split(".")[0]
    ):
        if f"\0{name}\0".encode() in frozen:
            continue
        plans = sorted({path.read_bytes() for path in paths}, key=lambda plan: (len(plan), plan))
        small = [plan for plan in plans if len(plan) < 2000] or plans[:1]
        chosen += small[::-8]
    Path(file).write_bytes(b"".join(plan.ljust(padded(len(plan)), b"\0") for plan in chosen))


if __name__ == "__main__":
    {"split": split, "join": join}[sys.argv[1]](*sys.argv[2:])
