"""Estimates the cycles of the ARM matmul kernels' main loops with llvm-mca.

The figures come from LLVM's models of the cores, and assume that every load hits the cache. They
are not measured times.
"""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Kernel:
    name: str
    # The CMake preset, and the runtime's translation unit in that build which holds the loop.
    place: tuple[str, str]
    # A regular expression for the multiply instruction, and how many multiplications each one does.
    pattern: str
    products: int
    cores: tuple[str, ...]


NEON, DOT, I8MM = (("linux-aarch64", isa) for isa in ("neon", "neondot", "neoni8mm"))
M4, M55 = ((board, "mcu") for board in ("mps2-an386", "mps3-an547"))
KERNELS = [
    Kernel("float32", NEON, "fmla", 4, ("cortex-a53", "neoverse-n1")),
    Kernel("int8", NEON, "sm(ul|la)l2?", 8, ("cortex-a53",)),
    Kernel("int8, sdot", DOT, "sdot", 16, ("cortex-a55", "neoverse-n1")),
    Kernel("int8, smmla", I8MM, "smmla", 32, ("neoverse-n2",)),
    Kernel("int8, DSP", M4, "smlad", 2, ("cortex-m4", "cortex-m7")),
    Kernel("int8, Helium", M55, r"vmla(d?)va\.s8", 16, ("cortex-m55",)),
]


def inner_loops(listing: str) -> Iterator[list[str]]:
    """Yields the instructions of each loop in a disassembly that has no other branch inside it."""
    block: dict[int, str] = {}
    for address, text in re.findall(r"^ *([0-9a-f]+):\s+(.*)", listing, re.MULTILINE):
        branch = re.search(r"0x([0-9a-f]+) <", text)
        if branch is None:
            block[int(address, 16)] = re.sub(r"\s*(//|@).*", "", text)
            continue
        if (target := int(branch[1], 16)) in block:
            yield [line for place, line in block.items() if place >= target]
        block = {}


def count(pattern: str, loop: list[str]) -> int:
    return sum(re.match(rf"{pattern}\s", line) is not None for line in loop)


def cycles(loop: list[str], triple: str, core: str) -> float:
    command = ["llvm-mca-19", f"-mtriple={triple}", f"-mcpu={core}", "-iterations=100"]
    report = subprocess.check_output(command, input="\n".join(loop), text=True)
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / 100


def main() -> None:
    print("\n| matmul's loop | core | instructions | on the stack | products | products a cycle |")
    print("| --- | --- |" + " ---: |" * 4)
    for kernel in KERNELS:
        build, unit = kernel.place
        code = next(
            ROOT.glob(f"build/{build}/runtime/CMakeFiles/ingot_runtime.dir/Unity/{unit}.cpp.o*")
        )
        is_aarch64 = build == "linux-aarch64"
        triple = "aarch64" if is_aarch64 else "thumbv8.1m.main-none-eabi"
        dump = ["llvm-objdump-19", "-d", "--no-show-raw-insn", f"--triple={triple}", str(code)]
        listing = subprocess.check_output([*dump, *["--mattr=+mve"] * (not is_aarch64)], text=True)
        functions = re.split(r"(?m)^(?=[0-9a-f]+ <)", listing)
        listing = "".join(text for text in functions if "matmul" in text.partition("\n")[0])
        loop = max(inner_loops(listing), key=lambda lines: count(kernel.pattern, lines))
        products = count(kernel.pattern, loop) * kernel.products
        spills = sum("[sp" in line for line in loop)
        for core in kernel.cores:
            rate = products / cycles(loop, "aarch64" if is_aarch64 else "thumb", core)
            print(f"| {kernel.name} | {core} | {len(loop)} | {spills} | {products} | {rate:.1f} |")


if __name__ == "__main__":
    main()
