"""Runs jobs that depend on each other, one for each core, and prints the time of each."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORES = len(os.sched_getaffinity(0))


@dataclass
class Job:
    name: str
    command: Sequence[str]
    # The names of the jobs that must have passed first.
    needs: Sequence[str] = ()
    # Roughly its seconds. Long jobs start first, so that no core is idle at the end.
    cost: float = 1
    # Gives the jobs that can be listed only after this one has passed, such as a build's tests.
    then: Callable[[], Iterable["Job"]] = lambda: ()
    # A job that fails always has its output printed.
    shows_output: bool = False


@dataclass
class Outcome:
    job: Job
    has_passed: bool
    seconds: float
    output: str


def run_job(job: Job) -> Outcome:
    start = time.monotonic()
    done = subprocess.run(
        job.command,
        cwd=ROOT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    return Outcome(job, done.returncode == 0, time.monotonic() - start, done.stdout)


@dataclass
class Queue:
    waiting: list[Job]
    passed: set[str] = field(default_factory=set)
    failed: list[str] = field(default_factory=list)

    def take_next(self) -> Job | None:
        """Removes and returns the longest job that can start, if there is one."""
        ready = [job for job in self.waiting if self.passed.issuperset(job.needs)]
        job = max(ready, key=lambda job: job.cost, default=None)
        if job:
            self.waiting.remove(job)
        return job

    def record(self, outcome: Outcome) -> None:
        job = outcome.job
        if job.shows_output or not outcome.has_passed:
            print(f"\n$ {subprocess.list2cmdline(job.command)}\n{outcome.output}")
        verdict = "ok" if outcome.has_passed else "FAILED"
        print(f"{verdict:6} {outcome.seconds:6.1f} s  {job.name}", flush=True)
        if outcome.has_passed:
            self.passed.add(job.name)
            self.waiting += job.then()
        else:
            self.failed.append(job.name)

    def run(self) -> bool:
        """Runs every job that can run, also after a failure. Returns whether all passed."""
        start = time.monotonic()
        running: set[Future[Outcome]] = set()
        with ThreadPoolExecutor(CORES) as pool:
            while True:
                while len(running) < CORES and (job := self.take_next()):
                    running.add(pool.submit(run_job, job))
                if not running:
                    break
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                for future in finished:
                    self.record(future.result())
        print(f"\n{len(self.passed)} jobs passed in {time.monotonic() - start:.0f} s.")
        for name in self.failed:
            print(f"error: this failed: {name}")
        for job in self.waiting:
            print(f"error: this could not run: {job.name}")
        return not self.failed and not self.waiting
