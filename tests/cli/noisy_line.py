"""Simulates a noisy serial line. Usage: noisy_line.py COMMAND...

It runs COMMAND, relays its standard input and output, and damages some frames in each direction.
"""

import os
import subprocess
import sys
import threading

START, END = b"\xc0", b"\xc1"
FAULTS = [
    lambda frame: b"",
    lambda frame: frame[:-3] + frame[-2:],
    lambda frame: frame[:-2] + bytes([frame[-2] ^ 2]) + END,
    lambda frame: START + b"\xf5\0noise" + frame + frame,
]


def relay(source, sink, victims):
    """Copies frames from `source` to `sink`, and applies FAULTS[i] to frame number `victims[i]`."""
    faults = dict(zip(victims, FAULTS, strict=True))
    pending, number = b"", 0
    while chunk := os.read(source.fileno(), 65536):
        *frames, pending = (pending + chunk).split(END)
        for frame in frames:
            sink.write(faults.get(number, bytes)(frame + END))
            sink.flush()
            number += 1
    sink.close()


child = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
threading.Thread(target=relay, args=(sys.stdin, child.stdin, (0, 4, 9, 12)), daemon=True).start()
relay(child.stdout, sys.stdout.buffer, (3, 7, 11, 13))
