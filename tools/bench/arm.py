"""Counts the instructions of single layers on AArch64 under QEMU, for Ingot and Debian's XNNPACK.

The results are instruction counts, not times. `./dev bench` unpacks XNNPACK and builds the
libraries that this script needs.
"""

import subprocess
import tempfile
from pathlib import Path

from case import ROOT
from engines import Ingot
from networks import Network
from rounds import print_head, print_row

BUILD, SYSROOT = ROOT / "build/linux-aarch64", ROOT / "build/sysroots/xnnpack"
SOURCES = Path(__file__).with_suffix("")

# Each layer is (image side or matrix rows, kernel side or 0 for a matmul, groups, input channels
# per group, output channels per group).
LAYERS = {
    "matmul 96 x 96 x 256": (96, 0, 1, 256, 96),
    "1x1 convolution, 28² x 32 to 192": (28, 1, 1, 32, 192),
    "3x3 convolution, 14² x 16 to 32": (14, 3, 1, 16, 32),
    "3x3 convolution, 28² x 64 to 64": (28, 3, 1, 64, 64),
    "3x3 depthwise, 28² x 96": (28, 3, 96, 1, 1),
    "5x5 depthwise, 14² x 96": (14, 5, 96, 1, 1),
}
CPUS = {"f32": ["cortex-a53"], "i8": ["cortex-a53", "cortex-a76", "max"]}


def build(folder: Path) -> None:
    flags = ["-std=c++20", "-O2", "-Wall", "-Wextra", "-Werror"]
    plug_in = [f"{SOURCES}/count_instructions.cpp", "-shared", "-fPIC", f"-o{folder}/count.so"]
    subprocess.check_call(["g++", *flags, *plug_in])
    includes = [
        ROOT / part / "include" for part in ("base", "kernels", "runtime", "platform/linux")
    ]
    libraries = SYSROOT / "usr/lib/aarch64-linux-gnu"
    subprocess.check_call(
        ["aarch64-linux-gnu-g++", *flags, f"{SOURCES}/run_layer.cpp", f"-o{folder}/run_layer"]
        + [f"-I{path}" for path in (*includes, BUILD / "generated/include")]
        + [f"-idirafter{SYSROOT}/usr/include", f"-Wl,-rpath-link={libraries}"]
        + [BUILD / "lib/libingot_platform.a", BUILD / "lib/libingot.a", libraries / "libXNNPACK.so"]
    )


def count(folder: Path, cpu: str, *arguments: str) -> int:
    """Returns the instructions of one run without set-up: those of two runs minus those of one."""

    def total(runs: str) -> int:
        emulator = ["qemu-aarch64", "-cpu", cpu, "-L", str(SYSROOT), "-plugin", "./count.so"]
        command = [*emulator, "./run_layer", runs, *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return int(done.stderr.split()[-1])

    return total("2") - total("1")


def compile_layer(folder: Path, kind: str, layer: tuple[int, ...]) -> str:
    side, taps, groups, inputs, outputs = layer
    net = Network(1, side, side, groups * inputs) if taps else Network(side, inputs)
    channels = outputs if groups == 1 else None
    y = net.conv(net.input, channels, taps, 1, None) if taps else net.dense(net.input, outputs)
    if kind == "i8":
        net.quantize()
    net.save(y, folder)
    plan = str(folder / "layer.plan")
    Ingot.call("compile", folder / "twin.tflite", "-o", plan, "--target=aarch64", "--no-self-test")
    return plan


def main() -> None:
    print_head("instructions", "type", "CPU", "Ingot", "XNNPACK", "Ingot / XNNPACK")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder)
        for title, layer in LAYERS.items():
            for kind, cpus in CPUS.items():
                plan = compile_layer(folder, kind, layer)
                for cpu in cpus if layer[2] == 1 else cpus[:1]:
                    own, peer = count(folder, cpu, plan), count(folder, cpu, kind, *map(str, layer))
                    print_row([title, kind, cpu, f"{own:,}", f"{peer:,}", f"{own / peer:.2f}"])


if __name__ == "__main__":
    main()
