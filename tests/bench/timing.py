"""Times whole commands, file in and file out, and keeps a daemon warm for them."""
import contextlib
import math
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MLIR_OPT = "mlir-opt-22"
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops}"
DEALLOCATE = BUFFERIZE + ",buffer-deallocation-pipeline"
PLAN = DEALLOCATE + ",plan-buffers"


@dataclass(order=True)
class Cost:
    seconds: float  # Infinite if the command ran out of time.
    peak_bytes: int
    cpu_seconds: float  # Of the command itself, without a daemon that serves it.


def run_once(command: list[str], limit: float) -> Cost:
    started = time.perf_counter()
    child = subprocess.Popen(command)
    timer = threading.Timer(limit, child.kill)
    timer.start()
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - started
    timer.cancel()
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode and seconds < limit:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Cost(math.inf if child.returncode else seconds, usage.ru_maxrss * 1024,
                usage.ru_utime + usage.ru_stime)


def best_cost(tool: str, source: Path, passes: str, runs: int = 5, limit: float = 20) -> Cost:
    """The best of several runs. It stops repeating once they have taken five seconds."""
    costs: list[Cost] = []
    while len(costs) < runs and sum(cost.seconds for cost in costs) < 5:
        with tempfile.TemporaryDirectory() as folder:
            flags = [f"--pass-pipeline=builtin.module({passes})"] if passes else []
            command = [*tool.split(), "--allow-unregistered-dialect", *flags, str(source)]
            costs.append(run_once([*command, "-o", f"{folder}/out"], limit))
    return min(costs)


@dataclass
class Daemon:
    pid: int

    def peak_bytes(self) -> int:
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM:"))


@contextlib.contextmanager
def fresh_daemon() -> Iterator[Daemon]:
    """The `bufd` on PATH serves every `bufd-opt` that is started meanwhile."""
    with tempfile.TemporaryDirectory() as folder:
        outer = os.environ.get("BUFD_SERVER", "")
        os.environ["BUFD_SERVER"] = address = f"unix:{folder}/socket"
        server = subprocess.Popen(["bufd", "serve", "--listen", address], stderr=subprocess.DEVNULL)
        try:
            while subprocess.run(["bufd", "status"], capture_output=True).returncode:
                if server.poll() is not None:
                    raise RuntimeError("the daemon did not start")
                time.sleep(0.02)
            yield Daemon(server.pid)
        finally:
            os.environ["BUFD_SERVER"] = outer
            server.terminate()
            server.wait()
