"""Checks that running any plan stays within the stack bound that the manual states.

Usage: stack_bound.py OBJDUMP FIRMWARE MANUAL

It reads each function's frame size and callees from the firmware's disassembly. An indirect call is
assumed to reach its deepest possible target. From the runner, that is any kernel function. From a
kernel, it is any function of the same family that makes no indirect call itself.
"""

import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

objdump, firmware, manual = sys.argv[1:]
POINTER = "a pointer"
frames, calls, families = defaultdict(int), defaultdict(set), defaultdict(set)
returns, name = defaultdict(set), ""


def pushed_bytes(registers):
    total = 0
    for kind, first, last in re.findall(r"([a-z]+)(\d*)(?:-[a-z](\d+))?", registers):
        total += (int(last) - int(first) + 1 if last else 1) * (8 if kind == "d" else 4)
    return total


code = subprocess.check_output([objdump, "-d", "--no-show-raw-insn", firmware], text=True)
for line in code.splitlines():
    if start := re.match(r"[0-9a-f]+ <(.+)>:", line):
        name = start[1]
        family = re.match(r"_ZZ?NK?5ingot7kernels(\d+)", name)
        if family and "measure" not in name:
            families[name[family.end() :][: int(family[1])]].add(name)
    elif pushed := re.search(r"\t(?:v?push\S*\t|stmdb\S*\tsp!, )\{(.*)\}", line):
        frames[name] += pushed_bytes(pushed[1])
    elif lowered := re.search(r"\tsub\S*\tsp, (?:sp, )?#(\d+)|\[sp, #-(\d+)\]!", line):
        frames[name] += int(lowered[1] or lowered[2])
    elif re.search(r"\t(add|sub)\S*\tsp, (sp, )?r\d", line):
        # The frame's size is in a register, being too large for an immediate. Assume 1 MiB.
        frames[name] += 1 << 20
    elif popped := re.search(r"\tpop\t\{(r\d)\}", line):
        # Thumb-1 code may return by `pop {rN}` and then `bx rN`, which is not an indirect call.
        returns[name].add(f"\tbx\t{popped[1]}")
    elif line[-6:] in returns[name]:
        continue
    elif re.search(r"\tbl?x\S*\t(r\d+|ip|sl|fp)", line):
        calls[name].add(POINTER)
    elif (jump := re.search(r"\tc?b\S*\t.*<([^+>]+)", line)) and jump[1] != name:
        calls[name].add(jump[1])


@cache
def depth(name, pointer_bytes):
    if name == POINTER:
        return pointer_bytes
    return frames[name] + max((depth(callee, pointer_bytes) for callee in calls[name]), default=0)


@cache
def uses_pointers(name):
    return name == POINTER or any(map(uses_pointers, calls[name]))


def family_depth(names):
    inner = max((depth(name, 0) for name in names if not uses_pointers(name)), default=0)
    return max(depth(name, inner) for name in names)


kernel = max(map(family_depth, families.values()))
run = depth("_ZN5ingot6Runner3runEv", kernel)
stated = re.search(r"any plan needs at most ([\d,]+) bytes", Path(manual).read_text())[1]
print(f"a run needs at most {run} bytes of stack, and the manual says {stated}")
sys.exit(not kernel < run <= int(stated.replace(",", "")))
