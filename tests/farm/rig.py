"""What the tests of batches and farms share. Their first argument is the build folder."""
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1)).resolve()
BUFD, BUFD_OPT = BUILD / "bin/bufd", BUILD / "bin/bufd-opt"
FAULTY_BUFD = BUILD / "tests/faulty-bufd"
PIPELINE = "--one-shot-bufferize=bufferize-function-boundaries"
PATIENCE = 120  # In seconds. Only a test that fails waits so long.


def module(number):
    """No two numbers give the same output."""
    kind = f"tensor<{number + 1}xf32>"
    return (f"func.func @f{number}(%t: {kind}, %x: f32, %i: index) -> ({kind}, {kind}) {{\n"
            f"  %u = tensor.insert %x into %t[%i] : {kind}\n"
            f"  return %t, %u : {kind}, {kind}\n}}\n")


def local_results(numbers):
    parts = subprocess.run([BUFD_OPT, "--in-process", "--split-input-file", PIPELINE],
                           input="// -----\n".join(map(module, numbers)), text=True,
                           stdout=subprocess.PIPE, check=True).stdout
    return parts.split("// -----\n")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def status_of(path):
    """None if no daemon answers there."""
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(str(path))
            connection.sendall(b'{"jsonrpc":"2.0","id":1,"method":"status"}\n')
            return json.loads(connection.makefile().readline())["result"]
        except (OSError, ValueError):
            return None


class Rig(unittest.TestCase):
    """Each test has a folder, in which its processes run."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.folder)
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith("BUFD_")}
        self.environment.update(FOLDER=str(self.folder), XDG_RUNTIME_DIR=str(self.folder))

    def write(self, name, content=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def start(self, *command, variables=None, **options):
        process = subprocess.Popen(command, cwd=self.folder, text=True, errors="replace",
                                   env={**self.environment, **(variables or {})}, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_daemon(self, name, *flags, program=FAULTY_BUFD):
        process = self.start(program, "serve", f"--listen=unix:{name}", f"--log-file={name}.log",
                             *flags)
        wait_until(lambda: status_of(self.folder / name) or process.poll() is not None)
        return process

    def jobs(self, name):
        return status_of(self.folder / name)["jobs"]

    def start_batch(self, *arguments):
        return self.start(BUFD, "batch", "-o", "out", *arguments, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE)

    def finish(self, process, code, summary=None):
        """`summary` is the files compiled, up to date and failed. Gives standard error."""
        out, err = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, code, out + err)
        counts = re.search(r"^(\d+) compiled, (\d+) up to date, (\d+) failed", out, re.M)
        self.assertEqual(counts and tuple(map(int, counts.groups())), summary, out + err)
        self.printed = out
        return err

    def outputs(self):
        out = self.folder / "out"
        return {str(path.relative_to(out)): path.read_text() for path in out.rglob("*")
                if path.is_file() and path.parent.name != ".bufd-batch"}
