#!/usr/bin/python3
"""usage: tests/farm/measure.py BUILD COUNT FILE

Sends FILE through a farm on loopback COUNT times, and prints the jobs per core-second of each part,
as a row for docs/benchmarks.md. It counts user and system time, and gives the median of three runs.
"""
import ctypes
import resource
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from farm_rig import HOSTS, FarmRig
from rig import BUFD

PIPELINE = ("builtin.module(func.func(func-outline-computation-leaf),"
            "one-shot-bufferize{bufferize-function-boundaries})")


def core_seconds(process: subprocess.Popen) -> float:
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock))
    return time.clock_gettime(clock.value)


def clocks(farm: FarmRig) -> list[float]:
    """Of the nodes with their proxies, the balancer, and the client with its proxy."""
    batches = resource.getrusage(resource.RUSAGE_CHILDREN)
    return [sum(core_seconds(farm.daemons[name]) + core_seconds(farm.proxies[name])
                for name in HOSTS),
            core_seconds(farm.proxies["balancer"]),
            core_seconds(farm.proxies["client"]) + batches.ru_utime + batches.ru_stime]


def measure(farm: FarmRig, count: int, source: Path) -> None:
    farm.program = BUFD
    farm.start_farm(workers=1)
    for number in range(count):
        (farm.folder / str(number)).symlink_to(source.resolve())
    farm.write("list", "\n".join(map(str, range(count))))
    runs = []
    for _ in range(3):
        before = clocks(farm)
        farm.finish(farm.start_batch("-p", PIPELINE, "--manifest=list"), 0, (count, 0, 0))
        runs.append([count / (end - start) for start, end in zip(before, clocks(farm))])
        output_bytes = (farm.folder / "out/0").stat().st_size
        shutil.rmtree(farm.folder / "out")
    rates = " | ".join(f"{statistics.median(part):.0f}" for part in zip(*runs))
    print(f"| {source.name} | {source.stat().st_size} | {output_bytes} | {count} | {rates} |")


if __name__ == "__main__":
    rig = FarmRig()
    try:
        rig.setUp()
        measure(rig, int(sys.argv[1]), Path(sys.argv[2]))
    finally:
        rig.doCleanups()
