"""Checks that running any plan stays within the stack bound that the manual states.

Usage: stack_bound.py OBJDUMP FIRMWARE LIBRARY MANUAL

It reads each function's frame size and callees from the firmware's disassembly. An indirect call is
assumed to reach its deepest possible target. From the runner, that is any kernel function. From a
kernel, it is any function of the same family, or of kernels/mcu/, whose address the library takes
and which is not itself called by the runner.
"""

import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

objdump, firmware, library, manual = sys.argv[1:]
POINTER = "a pointer"
frames, calls, families = defaultdict(int), defaultdict(set), defaultdict(set)
returns, pointed_at, name = defaultdict(set), set(), ""


def pushed_bytes(registers):
    total = 0
    for kind, first, last in re.findall(r"([a-z]+)(\d*)(?:-[a-z](\d+))?", registers):
        total += (int(last) - int(first) + 1 if last else 1) * (8 if kind == "d" else 4)
    return total


code = subprocess.check_output([objdump, "-d", "--no-show-raw-insn", firmware], text=True)
# Only relocations tell an address from a number that happens to equal it, and linking drops them.
relocations = subprocess.check_output([objdump, "-r", library], text=True)
held = set(
    re.findall(r"R_(?:ARM_ABS32|ARM_THM_MOVW_ABS_NC|RISCV_32|RISCV_HI20) +(\S+)", relocations)
)
for line in code.splitlines():
    if start := re.match(r"[0-9a-f]+ <(.+)>:", line):
        name = start[1]
        if name in held and not re.search(r"3runE|count_\w*tiles|measure", name):
            pointed_at.add(name)
        family = re.match(r"_ZZ?NK?5ingot7kernels(\d+)", name)
        if family and "measure" not in name:
            families[name[family.end() :][: int(family[1])]].add(name)
    elif "\tt0," in line and "<__riscv_save_" in line:
        frames[name] += 64  # The C library's functions have this routine build their frames.
    elif pushed := re.search(r"\t(?:v?push\S*\t|stmdb\S*\tsp!, )\{(.*)\}", line):
        frames[name] += pushed_bytes(pushed[1])
    elif lowered := re.search(
        r"(?:\tsub\S*\tsp, (?:sp, )?#|\[sp, #-(?=\d+\]!)|\tsp,sp,-)(\d+)", line
    ):
        frames[name] += int(lowered[1])
    elif re.search(r"\t(add|sub)\S*\tsp, (sp, )?r\d|\tsp,sp,[ast]\d", line):
        # The frame's size is in a register, being too large for an immediate. Assume 1 MiB.
        frames[name] += 1 << 20
    elif popped := re.search(r"\tpop\t\{(r\d)\}", line):
        # Thumb-1 code may return by `pop {rN}` and then `bx rN`, which is not an indirect call.
        returns[name].add(f"\tbx\t{popped[1]}")
    elif line[-6:] in returns[name]:
        continue
    elif "\tjr\t" in line and name.startswith("__"):
        continue  # In RISC-V's libgcc, this is a switch or a return.
    elif re.search(r"\tbl?x\S*\t(r\d+|ip|sl|fp)|\tj(al)?r\t", line):
        calls[name].add(POINTER)
    elif re.search(r"\tbf", line):
        continue  # objdump takes some Helium instructions for branch futures.
    elif (jump := re.search(r"\t(?:c?b\S*|j|jal)\t.*<([^+>]+)", line)) and jump[1] != name:
        calls[name].add(jump[1])


@cache
def deepest(name, targets):
    """Returns the most stack that a call needs, and the functions on that path."""
    if name == POINTER:
        # Nothing recurses, so a target that makes such a call itself cannot reach itself.
        return max((deepest(target, targets - {target}) for target in targets), default=(0, ()))
    size, path = max((deepest(callee, targets) for callee in calls[name]), default=(0, ()))
    return frames[name] + size, (f"{frames[name]} {name}", *path)


def deepest_in(family):
    targets = {name for name in pointed_at if name in family or name.startswith("_ZN5ingot3mcu")}
    return max(deepest(name, frozenset(targets)) for name in family)


def is_within(pattern, counted):
    """Returns whether a run of the families `counted` keeps to the manual's bound at `pattern`."""
    kernel, kernel_path = max(deepest_in(families[name]) for name in counted)
    frames["a kernel"] = kernel
    deepest.cache_clear()
    run, path = deepest("_ZN5ingot6Runner3runEv", frozenset(["a kernel"]))
    stated = re.search(pattern, Path(manual).read_text())[1]
    print(*path, *kernel_path, sep="\n")
    print(f"a run needs at most {run} bytes of stack, and the manual says {stated}")
    return kernel < run <= int(stated.replace(",", ""))


if "file format elf32-littleriscv" in code:
    sys.exit(not is_within(r"On RISC-V, any run needs at most ([\d,]+)", families.keys()))
usual = is_within(r"a run needs at most ([\d,]+) bytes", families.keys() - {"coded"})
sys.exit(not (is_within(r"kernels needs at most ([\d,]+)", families.keys()) and usual))
