#!/usr/bin/env python3
"""Stands in for `ingot` under check-corpus, and checks what outputs alone do not show.

- In a plan for Vulkan, every step has a shader, except those that steer a run or select boxes.
- A core-bucketize case compiles to one bucketize step, and an embedding bag to one gather.
- An isolation forest is one forest step, and the other forests shrink to a third.
- Without --ram, the arena is within 2% of the bytes that are live at once, or else bands
  shrink such an arena. A run then leaves its inputs intact.
- The MLPerf Tiny models keep to their RAM bars on Cortex-M.
- The self-test passes wherever a plan runs, and names the step of any one faulty kernel.
- On the MPS boards, a run needs under 1 KB of stack, or 1.25 KB with int4 weights.
- The validation layer watches each run on Vulkan, and has nothing to say.

Each plan is compiled and checked once. Later calls with the same arguments copy it.
"""

import fcntl
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NoReturn

INGOT = Path(__file__).resolve().parents[1] / "build/release/bin/ingot"
PLANS = INGOT.parents[2] / "corpus-plans"

# By default, and with --ram min.
RAM_BARS = {
    "tiny-kws-int8": (17_500, 9_000),
    "tiny-vww-int8": (57_500, 33_000),
    "tiny-resnet8-int8": (52_000, 20_000),
    "tiny-anomaly-int8": (1_600, 1_100),
}
# The least arena that the packer finds where that is over 2% above what is live. This model's 20
# unrolled turns all reach the peak, and 40 times the packer's effort does not close the gap.
LEAST_ARENAS = {"sequence-keras-lstm-while": 1_024}
# These have three tensors of about 1 KB live, which take 3,024 bytes once each starts a cache line.
LEAST_ARENAS |= {
    f"sound-micro-preprocessor-{kind}": 3_040 for kind in ("float", "float-2", "int8", "int8-2")
}


def reject(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(3)  # Some cases expect status 1.


def is_bare_metal(target: str) -> bool:
    targets = json.loads((INGOT.parents[3] / "toolchains/targets.json").read_text())
    return any(row["name"] == target and "machine_flags" in row for row in targets)


def is_packed(printed: str) -> bool:
    live = re.search(r"with ([\d,]+) bytes live", printed)
    return not live or arena_bytes(printed) <= 1.02 * -(-int(live[1].replace(",", "")) // 16) * 16


def arena_bytes(printed: str) -> int:
    return int(re.findall(r"arena ([\d,]+),", printed)[0].replace(",", ""))


def check_memory(arguments: list[str], case: str, plan: dict[str, Any], printed: str) -> None:
    has_budget = "--ram" in arguments
    is_least = plan["arena_bytes"] <= LEAST_ARENAS.get(case, 0)
    if not has_budget and not is_packed(printed) and not is_least:
        # It may be in bands. Under a budget that is ample, every layer is whole.
        ample = [*arguments[: arguments.index("-o")], *arguments[arguments.index("-o") + 2 :]]
        whole = subprocess.check_output([INGOT, *ample, "--ram=2000M", "-o", os.devnull], text=True)
        if not is_packed(whole) or plan["arena_bytes"] >= arena_bytes(whole):
            reject(f"the arena is over 2% above what is live:\n{printed}")
    if not has_budget and plan["consumes_inputs"]:
        reject("a run consumes its inputs")
    is_barred = case in RAM_BARS and is_bare_metal(plan["target"])
    if is_barred and plan["ram_bytes"] > RAM_BARS[case][has_budget]:
        reject(f"the plan needs {plan['ram_bytes']} bytes of RAM")


def check_plan(arguments: list[str], printed: str) -> None:
    case, plan = Path(arguments[1]).parent.name, arguments[arguments.index("-o") + 1]
    report = json.loads(subprocess.check_output([INGOT, "inspect", plan, "--json"]))
    check_memory(arguments, case, report, printed)
    if "--ram" in arguments:
        return
    steps = report["steps"]
    kernels = [step["kernel"] for step in steps]
    if case.startswith("core-bucketize-") and kernels != ["bucketize"]:
        reject(f"the plan is not one bucketize step, but {kernels}")
    if case == "trees-isolation-forest" and kernels.count("forest") != 1:
        reject(f"the plan has {kernels.count('forest')} forest steps")
    if case.startswith("sequence-embedding-bag-") and kernels != ["gather", "matmul"]:
        reject(f"the bag is not one step, but the plan is {kernels}")
    is_forest = case.startswith(("trees-random-forest", "trees-lightgbm", "trees-xgboost"))
    if (
        is_forest
        and "--vulkan" not in arguments
        and 3 * Path(plan).stat().st_size > Path(arguments[1]).stat().st_size
    ):
        reject("the plan is more than a third of the model's size")
    if "host" in arguments:
        sweep = subprocess.run(
            [INGOT.with_name("fault_sweep"), plan], capture_output=True, text=True
        )
        if sweep.returncode != 0:
            reject(sweep.stdout)
    if "--vulkan" in arguments:
        for step in steps:
            if not step["vulkan"] and step["kernel"] not in ("control", "detect"):
                reject(f"step '{step['name']}' ({step['entry']}) has no shader")


def run_validated(arguments: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        log, settings = Path(folder, "log"), Path(folder, "vk_layer_settings.txt")
        settings.write_text(
            "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG\n"
            "khronos_validation.report_flags = error,warn,perf\n"
            f"khronos_validation.log_filename = {log}\n"
        )
        layer = {
            "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
            "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
            "VK_LAYER_SETTINGS_PATH": str(settings),
        }
        status = subprocess.call([INGOT, *arguments], env=os.environ | layer)
        if not log.exists():
            reject("the validation layer did not run")
        if report := log.read_text(errors="replace"):
            reject(report)
    return status


def check_where_it_runs(arguments: list[str]) -> None:
    plan, where = arguments[1], [word for word in arguments[6:] if word != "--reset"]
    done = subprocess.run([INGOT, "selftest", plan, *where], capture_output=True, text=True)
    if done.returncode != 0:
        reject(f"a false alarm: {done.stderr}")
    if any(word.startswith("mps") for word in where):
        report = json.loads(subprocess.check_output([INGOT, "bench", plan, "--json", *where]))
        has_int4 = b"coded_conv_i8" in Path(plan).read_bytes()
        if report["stack_bytes"] >= (1280 if has_int4 else 1024):
            reject(f"a run needs {report['stack_bytes']} bytes of stack")


def compile_once(arguments: list[str]) -> int:
    plan = arguments[arguments.index("-o") + 1]
    key = repr([INGOT.stat().st_mtime_ns, *(word for word in arguments if word != plan)])
    kept = PLANS / hashlib.sha256(key.encode()).hexdigest()
    PLANS.mkdir(exist_ok=True)
    with kept.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Another job may be compiling the same plan.
        if kept.exists():
            shutil.copyfile(kept, plan)
            return 0
        done = subprocess.run([INGOT, *arguments], stdout=subprocess.PIPE, text=True)
        if done.returncode == 0:
            check_plan(arguments, done.stdout)
            shutil.copyfile(plan, kept)
        return done.returncode


def main(arguments: list[str]) -> int:
    if arguments[0] == "compile":
        return compile_once(arguments)
    is_vulkan_run = "vulkan" in arguments
    status = run_validated(arguments) if is_vulkan_run else subprocess.call([INGOT, *arguments])
    if status == 0 and arguments[0] == "run":
        check_where_it_runs(arguments)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
