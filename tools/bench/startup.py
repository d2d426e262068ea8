"""Measures a peer runtime's load time, first run and peak memory, in a separate process."""

import json
import pickle
import re
import subprocess
import sys
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from case import Case
from engines import Peer


@dataclass
class Startup:
    load_us: float
    first_us: float
    # The peak resident memory, minus that of the Python interpreter with NumPy and the inputs
    # loaded.
    resident_kib: int


def measure_startup(kind: type[Peer], case: Case) -> Startup:
    request = pickle.dumps((kind.__module__, kind.__name__, replace(case, estimator=None)))
    reply = subprocess.check_output([sys.executable, "-B", __file__], input=request)
    return Startup(**json.loads(reply.splitlines()[-1]))


def resident_kib(key: str) -> int:
    return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main() -> None:
    module, name, case = pickle.load(sys.stdin.buffer)
    before = resident_kib("VmRSS")
    peer = getattr(__import__(module), name)(case)
    start = time.perf_counter()
    peer.load()
    loaded = time.perf_counter()
    peer.outputs()
    first = time.perf_counter() - loaded
    startup = Startup((loaded - start) * 1e6, first * 1e6, resident_kib("VmHWM") - before)
    print(json.dumps(asdict(startup)), flush=True)


if __name__ == "__main__":
    main()
