"""Times Ingot against ncnn on the Vulkan device that ncnn prefers, in alternating rounds."""

import os
import re
import statistics
import tempfile
from functools import partial
from pathlib import Path

import ncnn
from engines import Ingot, NcnnOnVulkan, NcnnOnVulkanInFloat16
from networks import matmul, mobilenet_v2
from rounds import alternate, check_agreement, figure, parser_for, print_head, print_row, ratio
from startup import measure_startup

CASES = {
    "matmul 256³": partial(matmul, 256, 256, 256),
    "matmul 1024³": partial(matmul, 1024, 1024, 1024),
    "MobileNetV2": mobilenet_v2,
}


def main() -> None:
    parser = parser_for(__doc__, seconds=1)
    parser.add_argument("--compile", default="", help="more arguments for `ingot compile`")
    options = parser.parse_args()
    os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"  # Make every load compile its shaders.
    device = ncnn.get_gpu_info(ncnn.get_default_gpu_index()).device_name()
    is_software = re.search("llvmpipe|swiftshader", device, re.IGNORECASE)
    print(f"{device}, ncnn {ncnn.__version__}")
    if is_software:
        print("This is a SOFTWARE device: its figures say nothing about a real GPU.")
    print_head("case", "engine", "load, ms", "first run, ms", "run, ms", "Ingot is as fast, times")
    for name, make in CASES.items():
        if not re.search(options.filter, name):
            continue
        with tempfile.TemporaryDirectory() as folder:
            case = make(Path(folder))
            ours = Ingot(case, 1, ("--vulkan", *options.compile.split()), ("--device", device))
            peers = [NcnnOnVulkan(case), NcnnOnVulkanInFloat16(case)]
            for peer in peers:
                peer.load()
                check_agreement(ours.outputs(), peer.outputs(), 0.1 if peer.uses_float16 else 1e-3)
            report = ours.report("--runs=1")
            starts = [(report["load_us"], report["first_us"])]
            starts += [
                (s.load_us, s.first_us) for s in (measure_startup(type(p), case) for p in peers)
            ]
            times = alternate([ours, *peers], options)
            for engine, start, own in zip(
                [ours.name] + [p.name for p in peers], starts, times, strict=True
            ):
                figures = [figure(us / 1000) for us in (*start, statistics.median(own))]
                print_row(
                    [name, engine, *figures, ratio(times[0], own)[1] if own is not times[0] else ""]
                )


if __name__ == "__main__":
    main()
