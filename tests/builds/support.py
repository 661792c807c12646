"""What these tests share. Each runs from the project's root, with the build folder as argument."""
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path.cwd()
BUILD = Path(sys.argv.pop(1))
OPT = BUILD.resolve() / "bin/bufd-opt"
PROJECT = ROOT / "docs/examples/project"
MLIR_OPT = "/usr/lib/llvm-22/bin/mlir-opt"
PIPELINE = "one-shot-bufferize{bufferize-function-boundaries allow-unknown-ops=false}"
for variable in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS", "BUFD_SERVER", "BUFD_FALLBACK", "DESTDIR",
                 "PREFIX", "LIBDIR"):
    os.environ.pop(variable, None)


def run(*command, status=0, stdin="", **options):
    result = subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace",
                            timeout=600, check=False, **options)
    assert result.returncode == status, \
        f"{command} ended with {result.returncode}:\n{result.stdout}{result.stderr}"
    return result


def replace(path, old, new):
    text = Path(path).read_text()
    assert old in text, f"{path} has no {old}"
    Path(path).write_text(text.replace(old, new))


def script(path, body):
    Path(path).write_text(f"#!/bin/sh\n{body}\n")
    Path(path).chmod(0o755)


def wait_for(find):
    deadline = time.monotonic() + 120
    while not (found := find()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return found


class InProject(unittest.TestCase):
    """Runs in a copy of the example project, with a daemon of its own if it starts one."""

    folder_name = "my project"
    bufd: Path = OPT.with_name("bufd")

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ["XDG_RUNTIME_DIR"] = str(self.scratch)
        self.addCleanup(lambda: run(self.bufd, "stop"))
        os.chdir(shutil.copytree(PROJECT, self.scratch / self.folder_name))
        self.addCleanup(os.chdir, ROOT)

    def assert_compiled(self, path):
        text = Path(path).read_text()
        self.assertIn("memref<", text)
        self.assertNotIn("tensor", text)


def main():
    result = unittest.main(exit=False).result
    failed = len(result.failures) + len(result.errors)
    print(f"cases: {max(result.testsRun - failed, 0)} passed, {failed} failed")
    sys.exit(failed > 0 or result.testsRun == 0)
