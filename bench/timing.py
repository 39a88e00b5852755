"""Times a workload through each of the three interfaces. Results are in milliseconds."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

BUILD = Path(os.environ.get("FACESR_BUILD", Path(__file__).resolve().parents[1] / "build"))
SECONDS = 0.15
ROUNDS = 3


def in_python(work: Callable[[], object], long: bool = False) -> float:
    """The best of a few rounds' means, as for C++. Long work is run once."""
    if not long:
        work()
    means = []
    for _ in range(1 if long else ROUNDS):
        began, calls = time.perf_counter(), 0
        while calls == 0 or time.perf_counter() - began < SECONDS:
            work()
            calls += 1
        means.append((time.perf_counter() - began) / calls * 1000)
    return min(means)


def best_run(workload: str, source: Path, method: str | Path, threads: int, count: int = 1) -> Any:
    """A `count` above 1 marks long work."""
    flags = ["--benchmark_format=json", f"--benchmark_min_time={SECONDS}"]
    flags.append(f"--benchmark_repetitions={ROUNDS if count == 1 else 1}")
    words = [BUILD / "facesr-bench", *flags, workload, source, method, threads, count]
    runs = json.loads(subprocess.check_output([str(word) for word in words]))["benchmarks"]
    rounds = [run for run in runs if run["run_type"] == "iteration"]
    return min(rounds, key=lambda run: run["real_time"])


def in_cpp(workload: str, source: Path, method: str | Path, threads: int, count: int = 1) -> float:
    return float(best_run(workload, source, method, threads, count)["real_time"])


class Cost(NamedTuple):
    milliseconds: float
    core_milliseconds: float
    megabytes: float


def in_program(
    *words: object, output: Path | None = None, long: bool = False, build: Path = BUILD
) -> Cost:
    """Start-up, reading and writing included."""
    costs = []
    for _ in range(1 if long else ROUNDS):
        command = [build / "facesr", *words, "--quiet", *(["-o", output] if output else [])]
        # GNU time, because a child of this process would be charged with its memory.
        timed = ["/usr/bin/time", "--format=%U %S %M", *map(str, command)]
        began = time.perf_counter()
        done = subprocess.run(timed, capture_output=True, text=True, check=True)
        elapsed = time.perf_counter() - began
        user, system, kilobytes = map(float, done.stderr.split()[-3:])
        costs.append(Cost(elapsed * 1000, (user + system) * 1000, kilobytes * 1024 / 1e6))
        if output:
            shutil.rmtree(output) if output.is_dir() else output.unlink(missing_ok=True)
    return min(costs)
