#!/usr/bin/env python3
"""usage: tests/fuzz/seeds.py BUFD_OPT FOLDER

Writes FOLDER/TARGET/* with the first inputs of each fuzzer, and FOLDER/dictionary. They are made
from the tests, the examples and, where it is present, the public corpus beside the checkout.
"""
import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator

MOST_BYTES = 3000
SEPARATOR = "\n// -----\n"
TOOL_SAYS = """\
<stdin>:2:1: error: a message
of two lines
return
^~~
<unknown>:0: note: see current operation:
  %0 = "a.b"() : () -> i1
  --threads=<int>  - A line of its help
"""
OWN = [Path("tests/ir"), Path("docs/examples")]
PUBLIC = [Path("../shared/corpus/upstream"), Path("../shared/corpus/syntax")]


def read(path: Path) -> str:
    return path.read_text(errors="replace")


def files(folders: list[Path], pattern: str) -> list[Path]:
    return sorted(path for folder in folders for path in folder.rglob(pattern))


def modules(path: Path) -> Iterator[str]:
    """The parts of a file without their comments, and the functions of a part that is long."""
    for part in read(path).split("// -----"):
        part = re.sub(r"(?m)^\s*//.*\n", "", part)
        aliases = "".join(re.findall(r"(?m)^[#!].*\n", part))
        functions = re.findall(r"(?ms)^func\.func[^\n]*[^}]\n.*?^}\n", part)
        for text in [part] if len(part) <= MOST_BYTES else [aliases + f for f in functions]:
            if text.strip() and len(text) <= MOST_BYTES:
                yield re.sub(r"(?m)^ +", "", text)


def pipelines(path: Path) -> list[str]:
    runs = "\n".join(re.findall(r"// RUN:.*", read(path)))
    return re.findall(r"--pass-pipeline='([^']*)'", runs) + [
        f"{name}{{{options}}}" for name, options in re.findall(r"--([a-z-]+)='([^'(]*)'", runs)]


def as_json(tool: str, texts: list[str]) -> Iterator[str]:
    command = [tool, "--in-process", "--allow-unregistered-dialect", "--emit=json"]
    for text in texts:
        result = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
        if result.returncode == 0 and len(result.stdout) <= 2 * MOST_BYTES:
            yield re.sub(r"(?m)^ +", "", result.stdout.decode())


def described() -> Iterator[str]:
    """Each description with the modules that lie beside it."""
    for path in files(OWN, "*.json"):
        description = re.sub(r"(?m)^ +", "", read(path))
        for beside in sorted(path.parent.glob("*.mlir")) if '"module"' not in description else []:
            if path.name in read(beside) or path.stem == beside.stem:
                yield from (description + SEPARATOR + text for text in modules(beside))
    for path in files(OWN, "*.mlir"):
        for members in re.findall(r"with-policies '([^']*)'", read(path)):
            description = '{"version": 1, "dialect": "my", %s}' % members
            yield from (description + SEPARATOR + text for text in list(modules(path))[:2])


def requests(text: str, module: str) -> Iterator[str]:
    def line(method: str, **params: object) -> str:
        return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}) + "\n"

    flags = {"split-input-file": True, "verify-diagnostics": True, "mlir-timing": True,
             "mlir-print-ir-after-all": True, "stats": True, "max-copies": 1}
    dialects = [{"version": 1}, {"name": "d", "source": "{}"}]
    yield line("hello") + line("status") + line("cancel", id="a")
    yield line("compile", source=text, pipeline="cse", emit="generic", name="a")
    yield line("compile", source="? // expected-error-re @+0 {{a{{.+}}}}\n", options=flags)
    yield line("compile", module=json.loads(module), pipeline=[{"pass": "cse"}], dialects=dialects)
    yield line("compile", attached={"form": "mlir", "bytes": len(text)}) + text + line("status")
    yield line("compile", source="LONG LONG ").replace("LONG", "\1")


def dictionary() -> str:
    """The words that the readers and the rows of ops spell out."""
    sources = files([Path("core"), Path("protocol")], "*.c")
    words = {word for path in sources for word in re.findall(r'"([\w.#!-]{2,40})"', read(path))}
    return "".join(f'"{word}"\n' for word in sorted(words))


def main(tool: str, folder: Path) -> None:
    own = [text for path in files(OWN, "*.mlir") for text in modules(path)]
    public = [text for path in files(PUBLIC, "*.mlir") for text in modules(path)]
    in_json = list(as_json(tool, own[::2]))
    passes = '[{"pass": "one-shot-bufferize", "options": {"op-filter": ["-a.b"], ' \
        '"buffer-alignment": 8, "copy-before-write": true}}, {"pass": "cse"}]'
    seeds = {
        "text": own + public,
        "json": in_json,
        "pipeline": [passes + SEPARATOR + own[0]] + [
            pipeline + SEPARATOR + text for path in files(OWN, "*.mlir")
            for pipeline in pipelines(path) for text in list(modules(path))[:8]],
        "description": list(described()),
        "check": own + public + [text + SEPARATOR + text for text in own[::4]],
        "tool": [TOOL_SAYS + SEPARATOR + "// expected-error @below {{two}}\nreturn\n"],
        "requests": list(requests("func.func private @f(tensor<4xf32>)", min(in_json, key=len))),
    }
    for target, texts in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for text in texts:
            (folder / target / hashlib.sha1(text.encode()).hexdigest()).write_text(text)
    (folder / "dictionary").write_text(dictionary())


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
