#!/usr/bin/python3
"""Measures the bufd and bufd-opt on PATH beside mlir-opt. See docs/benchmarks.md."""
import argparse
import math
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

import chart
import shapes
from timing import BUFFERIZE, DEALLOCATE, MLIR_OPT, PLAN, best_cost, fresh_daemon, run_once

SHARED = Path("../shared")
MODELS = SHARED / "corpus/models"
LARGE_MODELS = {
    "Llama": MODELS / "buddy-mlir--llama-linalg-default.updated.mlir",
    "MobileBERT": MODELS / "tpp-mlir--mobilebert-linalg-stripped.updated.mlir",
    "DeepSeek-R1": MODELS / "buddy-mlir--subgraph0_decode_linalg.lowered.mlir",
    "ResNet-50": MODELS / "mlir-extensions--resnet-50-linalg.mlir",
}
TO_LLVM = ",".join([
    "convert-elementwise-to-linalg", "eliminate-empty-tensors", DEALLOCATE,
    "convert-bufferization-to-memref", "convert-linalg-to-loops", "expand-strided-metadata",
    "lower-affine", "convert-scf-to-cf", "convert-math-to-llvm", "convert-math-to-libm",
    "convert-to-llvm", "reconcile-unrealized-casts",
])
RUN_MODELS = ("FeedForward", "MultiHeadSelfAttention1", "ResidualBlock",
              "DepthwiseSeparableConvBlock", "mobilenetv3-linalg")
SHAPES = ("layers", "inserts", "slices", "loops", "branches", "calls", "temporaries", "blocks")

# Between them, these hold every pass.
GROWTH_PIPELINES = {
    "Bufferize": [BUFFERIZE],
    "Bufferize, deallocate and plan": [PLAN],
    "The same into arenas": [PLAN + "{arena}"],
    "`outline-and-bufferize`": ["outline-and-bufferize"],
    "Outline, bufferize, hoist, out-parameters and deallocate": [
        "func.func(func-outline-computation-leaf{named-ops dedupe})",
        "eliminate-empty-tensors",
        "one-shot-bufferize{bufferize-function-boundaries"
        " function-boundary-type-conversion=identity-layout-map}",
        "canonicalize",
        "cse",
        "func.func(buffer-hoisting,buffer-loop-hoisting)",
        "buffer-results-to-out-params"
        "{hoist-static-allocs hoist-dynamic-allocs modify-public-functions}",
        "buffer-deallocation-pipeline",
    ],
    "The other passes on tensors": [
        "convert-elementwise-to-linalg",
        "fold-transposes-and-broadcasts",
        "reorder-for-memory",
        "linalg-generalize-named-ops",
        "func.func(func-outline-computation-leaf{named-ops})",
        "func-remove-outlined-function-wrappers",
        "symbol-dce",
        "empty-tensor-to-alloc-tensor",
    ],
    "The other passes on buffers": [
        BUFFERIZE,
        "drop-equivalent-buffer-results",
        "func.func(promote-buffers-to-stack)",
        "expand-realloc",
        "ownership-based-buffer-deallocation",
        "buffer-deallocation-simplification",
        "func.func(optimize-allocation-liveness)",
        "bufferization-lower-deallocations",
        "convert-bufferization-to-memref",
    ],
}


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    row(*cells)
    print("|" + "---|" * len(cells))


def duration(seconds: float) -> str:
    if seconds == math.inf:
        return "stopped"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def workload(folder: Path, shape: str, size: int) -> Path:
    path = folder / "workload.mlir"
    with path.open("w") as file:
        subprocess.run([SHARED / "tools/workload", shape, str(size)], stdout=file, check=True)
    return path


def residual_network(ops: int) -> str:
    """Every layer starts from one zero fill, as it does in a model after CSE."""
    lines = [
        "!t = tensor<64x64xf32>",
        "func.func @network(%x0: !t, %weights: !t) -> !t {",
        "%zero = arith.constant 0.0 : f32",
        "%empty = tensor.empty() : !t",
        "%zeros = linalg.fill ins(%zero : f32) outs(%empty : !t) -> !t",
    ]
    for i in range(ops // 2):
        lines.append(f"%p{i} = linalg.matmul ins(%x{i}, %weights : !t, !t) outs(%zeros : !t) -> !t")
        lines.append(f"%x{i + 1} = linalg.add ins(%p{i}, %x{i} : !t, !t) outs(%empty : !t) -> !t")
    return "\n".join([*lines, f"return %x{ops // 2} : !t", "}\n"])


def size(folder: Path) -> None:
    curves: dict[str, chart.Curve] = {"bufd-opt": [], "mlir-opt": []}
    source = folder / "network.mlir"
    theirs = 0.0
    heading("Ops", "bufd-opt", "mlir-opt")
    for ops in (100, 200, 300, 500, 700, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000):
        source.write_text(residual_network(ops))
        ours = best_cost("bufd-opt", source, BUFFERIZE).seconds
        if theirs < math.inf:
            theirs = best_cost(MLIR_OPT, source, BUFFERIZE).seconds
        for curve, seconds in zip(curves.values(), (ours, theirs)):
            if seconds < math.inf:
                curve.append((ops, seconds))
        row(f"{ops:,}", duration(ours), duration(theirs))
    title = "Time to read, bufferize and print a residual network"
    (folder / "time-against-size.svg").write_text(chart.draw(title, curves))


def compare(name: str, source: Path, passes: str) -> None:
    ours, theirs = (best_cost(tool, source, passes).seconds for tool in ("bufd-opt", MLIR_OPT))
    row(name, duration(ours), duration(theirs), f"{theirs / ours:.1f}")


def race(*arguments: object) -> str:
    command = [SHARED / "tools/race", "--tool=bufd-opt", "--highest=inf", *arguments]
    return subprocess.check_output(list(map(str, command)), text=True).splitlines()[-1]


def models(folder: Path) -> None:
    print(race(*sorted(MODELS.glob("*.mlir"))), end="\n\n")
    heading("Bufferized and deallocated", "bufd-opt", "mlir-opt", "Ratio")
    for name, source in LARGE_MODELS.items():
        compare(name, source, DEALLOCATE)


def whole_build(folder: Path) -> None:
    def measure(*arguments: object) -> None:
        command = [SHARED / "tools/whole-build", "--tool=bufd-opt --in-process", *arguments]
        subprocess.run(list(map(str, command)), check=True)

    measure(LARGE_MODELS["Llama"], LARGE_MODELS["DeepSeek-R1"])
    measure("--run", *(path for name in RUN_MODELS for path in MODELS.glob(f"*--{name}.*mlir")))


def lowering(folder: Path) -> None:
    heading("From tensors to the LLVM dialect", "bufd-opt with the fallback", "mlir-opt", "Ratio")
    small = Path("docs/examples/network.mlir")
    for name, source in {**LARGE_MODELS, f"`{small}`": small}.items():
        turns = [[best_cost(tool, source, TO_LLVM, 1, 120).seconds
                  for tool in (f"bufd-opt --fallback={MLIR_OPT}", MLIR_OPT)] for _ in range(3)]
        ours, theirs = (min(column) for column in zip(*turns))
        row(name, duration(ours), duration(theirs), f"{theirs / ours:.2f}")


def bulk(folder: Path) -> None:
    heading("Job", "bufd-opt", "mlir-opt", "Ratio")
    compare("`layers 20000`, read and printed", workload(folder, "layers", 20_000), "")
    weights = workload(folder, "weights", 100)
    with fresh_daemon() as daemon:
        compare("`weights 100`, bufferized", weights, BUFFERIZE)
        ours, theirs = daemon.peak_bytes(), best_cost(MLIR_OPT, weights, BUFFERIZE, 1).peak_bytes
    row("Its peak memory", f"{ours >> 20} MiB", f"{theirs >> 20} MiB", f"{theirs / ours:.1f}")


def best_of_turns(jobs: list[tuple[Path, str]], rounds: int) -> list[float]:
    """The jobs take turns, so that a slow spell of the machine falls on all of them."""
    times = [[best_cost("bufd-opt", *job, 1, 120).seconds for job in jobs] for _ in range(rounds)]
    return [min(column) for column in zip(*times)]


def json_modules(folder: Path) -> None:
    module = folder / "module.json"
    heading("Read and printed", "Text", "JSON", "Ratio")
    for name, source in LARGE_MODELS.items():
        subprocess.run(["bufd-opt", source, "--emit=json", "-o", module], check=True)
        text, tree = best_of_turns([(source, ""), (module, "")], 20)
        row(name, duration(text), duration(tree), f"{tree / text:.1f}")


def count_ops(source: Path) -> int:
    generic = subprocess.check_output(["bufd-opt", source, "--emit=generic"])
    return len(re.findall(rb'"[a-z_]+\.[\w.]+"\(', generic))


def million(folder: Path) -> None:
    heading("Shape", "Read and printed", "Also planned", "Ratio", "Bytes for each op")
    for shape in SHAPES:
        steps = 1000 * 1_000_000 // count_ops(workload(folder, shape, 1000))
        source = workload(folder, shape, steps)
        with fresh_daemon() as daemon:
            best_cost("bufd-opt", source, PLAN, 1, 120)
            bytes_each = daemon.peak_bytes() // 1_000_000
            plain, full = best_of_turns([(source, ""), (source, PLAN)], 2)
        row(f"`{shape}`", duration(plain), duration(full), f"{full / plain:.1f}", bytes_each)


def growth(folder: Path) -> None:
    heading("Pipeline", "Growth")
    for name, passes in GROWTH_PIPELINES.items():
        row(name, race("--growth", 10_000, "--passes", ",".join(passes)))


def cliffs(folder: Path) -> None:
    source, output = folder / "shape.mlir", folder / "shape.out"
    passes = "one-shot-bufferize{bufferize-function-boundaries},buffer-deallocation-pipeline"
    command = ["bufd-opt", "--in-process", str(source), "-o", str(output),
               f"--pass-pipeline=builtin.module({passes},plan-buffers)"]
    heading("Shape", "Copies at 1,600", "At 16,000", "Growth of output", "Of CPU time")
    for name, shape in shapes.SHAPES.items():
        copies, lengths, seconds = [], [], []
        for count in (1600, 16_000):
            source.write_text("\n".join(shape(count)))
            seconds.append(min(run_once(command, 120).cpu_seconds for _ in range(3)))
            text = output.read_text()
            copies.append(f"{text.count('memref.copy'):,}")
            lengths.append(len(text))
        row(f"`{name}`", *copies, f"{lengths[1] / lengths[0]:.1f}",
            f"{seconds[1] / seconds[0]:.1f}")


PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part
    for part in (size, models, whole_build, lowering, bulk, json_modules, million, growth, cliffs)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for generated programs, and the chart")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {min(unknown)}")
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.parts or PARTS:
        print(f"\n## {name}\n")
        if name not in ("size", "cliffs") and not SHARED.is_dir():
            print(f"Skipped: {SHARED} is missing.")
            continue
        with fresh_daemon():
            PARTS[name](options.folder)


if __name__ == "__main__":
    main()
