#!/usr/bin/python3
"""usage: tests/bench/edit_latency.py BUFD_LSP FILE [PIPELINE]

Times bufd-lsp from the sending of an edit to the arrival of its diagnostics. The edits break an op
in the middle of the file and mend it again, in turn.
"""
import ctypes
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "editors"))
from lsp_client import Client, span  # noqa: E402

ROUNDS = 20


def main(program: str, file: str, pipeline: str | None = None) -> None:
    text = Path(file).read_text()
    lines = text.split("\n")
    line = next(i for i in range(len(lines) // 2, len(lines)) if lines[i].lstrip().startswith("%"))
    column = lines[line].index("=") + 2
    edits = {"breaks an op": ({"range": span(line, column, column), "text": "?"}, 1),
             "mends it": ({"range": span(line, column, column + 1), "text": ""}, 0)}
    times: dict[str, list[float]] = {name: [] for name in edits}
    cpu_times: dict[str, list[float]] = {name: [] for name in edits}
    client = Client(program)
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(client.process.pid, ctypes.byref(clock))
    client.request("initialize", capabilities={}, initializationOptions={"pipeline": pipeline})
    client.open(text)
    for _ in range(ROUNDS):
        for name, (edit, errors) in edits.items():
            start, cpu_start = time.perf_counter(), time.clock_gettime(clock.value)
            found = client.change(edit)
            times[name].append(1000 * (time.perf_counter() - start))
            cpu_times[name].append(1000 * (time.clock_gettime(clock.value) - cpu_start))
            assert sum(item["severity"] == 1 for item in found) == errors, found[:3]
    hints = client.ask("inlayHint", range={**span(0, 0, 0), "end": span(len(lines), 0, 0)["end"]})
    client.close()
    print(f"{len(lines)} lines, {len(hints)} hints, {ROUNDS} edits of each kind")
    for name, taken in times.items():
        print(f"an edit that {name}: median {statistics.median(taken):.1f} ms, "
              f"slowest {max(taken):.1f} ms, "
              f"median CPU time of the server {statistics.median(cpu_times[name]):.1f} ms")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
