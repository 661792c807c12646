#!/usr/bin/python3
"""usage: tests/editors/other_tools.py BUFD_LSP MLIR_OPT

Files that are written for other tools than bufd, without and with a fallback tool.
"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from lsp_case import CONFLICT, Case, apply, place_of, run_tests, start_of
from lsp_client import URI, frame, span

MLIR_OPT = sys.argv[2]
ERROR, INFORMATION = 1, 3
DIALECTS = (Path(__file__).parent / "other-dialects.mlir").read_text()
BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
PARTS = f"{CONFLICT}\n// -----\n\n{CONFLICT}"
GENERIC = CONFLICT.replace("  return", '  %u = "my.op"(%new) {a = #my.a<1>} : '
                           "(tensor<4xf32>) -> !my.type\n  return")
WITH_LLVM = CONFLICT.replace("  return", "  %c = llvm.mlir.constant(1 : i32) : i32\n  return")
TOSA = """\
func.func @f(%a: tensor<8xf32>) -> tensor<8xf32> {
  %b = tosa.abs %a : (tensor<8xf32>) -> tensor<8xf32>
  return %b : tensor<8xf32>
}
"""


def codes(diagnostics):
    return [item["code"] for item in diagnostics]


def hints(client):
    found = client.ask("inlayHint", range={**span(0, 0, 0), "end": span(999, 0, 0)["end"]})
    return [(hint["position"]["line"], hint["label"]) for hint in found]


class WithoutTool(Case):
    def test_no_error_on_a_valid_file(self):
        client = self.start()
        banner = "// " + "-" * 40 + "\n"
        for text, expected in (
                (PARTS, ["copy", "copy"]),
                (f"// RUN: my-opt %s --split-input-file --lower\n{PARTS}", ["copy", "copy"]),
                (f"// RUN: mlir-opt %s %{{flags}}\n{PARTS}", ["pipeline"]),
                (f"// RUN: mlir-opt %s --split-input-file --color=x y\n{PARTS}", ["pipeline"]),
                (f"{banner}{PARTS}".replace("\n", "\r\n"), ["copy", "copy"]),
                (CONFLICT.replace("  return", banner + "  return"), ["copy"]),
                (GENERIC, ["copy"]),
                (f"// RUN: mlir-opt %s {BUFFERIZE}\n{GENERIC}", ["pipeline"]),
                (TOSA, ["pipeline"]),
                (TOSA.replace("%b =", "%b\n    ="), ["pipeline"]),
                (TOSA.replace("  return", "  %t,\n  %v = async.execute\n"
                              "    -> !async.value<tensor<8xf32>> {\n"
                              "    async.yield %b : tensor<8xf32>\n  }\n"
                              "  async.await %t : !async.token\n  return"), ["pipeline"]),
                (DIALECTS, ["pipeline"]),
                (f"// RUN: mlir-opt %s -split-input-file -debug --tosa-to-linalg\n{TOSA}// -----\n"
                 f"{DIALECTS}", ["pipeline"]),
                (f"{TOSA}// -----\n{CONFLICT}", ["pipeline", "copy"])):
            with self.subTest(text):
                for part in text.replace("\r", "").split("// -----\n"):
                    subprocess.run([MLIR_OPT, "--allow-unregistered-dialect"], check=True,
                                   input=part.encode(), stdout=subprocess.DEVNULL)
                found = client.open(text)
                self.assertEqual(codes(found), expected)
                self.assertEqual({item["severity"] for item in found}, {INFORMATION})

    def test_a_pass_that_nobody_asked_for_gives_no_error(self):
        client = self.start()
        text = CONFLICT.replace("  %old", "  %m = bufferization.materialize_in_destination %new in "
                                "%t : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>\n  %old")
        (notice,) = client.open(text)
        self.assertEqual(notice["severity"], INFORMATION)
        (error,) = client.open(f"// RUN: mlir-opt %s {BUFFERIZE}\n{text}")
        self.assertEqual(error["severity"], ERROR)
        self.assertIn(error["message"], notice["message"])

    def test_mistakes_still_show(self):
        client = self.start()
        for old, new in (("math.exp", "math.wrong"), ("%m, %late", "%m, %never"),
                         ("return %3", "func.retrun %3")):
            text = DIALECTS.replace(old, new)
            notice, error = client.open(text)
            self.assertEqual(start_of(notice), place_of(text, "llvm.mlir.global"))
            self.assertEqual((error["severity"], start_of(error)[0]),
                             (ERROR, place_of(text, new)[0]))

    def test_navigation(self):
        client = self.start()
        client.open(DIALECTS)
        for use, definition in (("%late : i32", "%late ="), ("%n : i32)", "%n: i32"),
                                ("^other(%n", "^other(%m"), ("@puts(%p", "@puts(!"),
                                ("@pick blocks", "@pick(%out"), ("%tx)", "%tx,"),
                                ("%size {", "%size =")):
            (found,) = client.ask("definition", *place_of(DIALECTS, use))
            self.assertEqual(start_of(found), place_of(DIALECTS, definition), use)
        edit = client.ask("rename", *place_of(DIALECTS, "%late"), newName="count")
        self.assertEqual(apply(DIALECTS, edit["changes"][URI]), DIALECTS.replace("%late", "%count"))
        self.assertLessEqual({"@text", "@model", "@kernels", "@twice"},
                             {symbol["name"] for symbol in client.ask("documentSymbol")})


class WithTool(Case):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def script(self, name, body=f'exec {MLIR_OPT} "$@"'):
        """A program that logs its arguments to NAME.log."""
        path = self.folder / name
        path.write_text(f'#!/bin/sh\necho "$@" >>"$0.log"\n{body}\n')
        path.chmod(0o755)
        return str(path)

    def log(self, name):
        path = self.folder / f"{name}.log"
        return path.read_text() if path.exists() else ""

    def test_hints(self):
        client = self.start({"fallback": MLIR_OPT})
        copy = [(1, "alloc 16 B"), (1, "copy 16 B")]
        located = '#b = loc("b.py":7:1) ' + WITH_LLVM.replace(
            "4xf32>\n", '4xf32> loc(fused["a)":1:1, #b])\n')
        lowering = "-p 'builtin.module(func.func(tosa-to-linalg),one-shot-bufferize)'"
        for text, expected in (
                (WITH_LLVM, copy), (located, copy), (TOSA, [(1, "alloc 32 B")]),
                (f"// RUN: mlir-opt %s {lowering}\n{TOSA}", [(2, "alloc 32 B")]),
                (f"// RUN: mlir-opt %s --affine-scalrep {BUFFERIZE}\n{CONFLICT}",
                 [(2, label) for _, label in copy]),
                (f"// ----------\n{WITH_LLVM}// -----\n{TOSA}",
                 [(2, "alloc 16 B"), (2, "copy 16 B"), (9, "alloc 32 B")]),
                (f"{WITH_LLVM}// -----\n{TOSA}", [*copy, (8, "alloc 32 B")])):
            with self.subTest(text):
                self.assertLessEqual(set(codes(client.open(text))), {"copy"})
                self.assertEqual(hints(client), expected)
        client.open(WITH_LLVM)
        self.assertIn("buffer: memref<4xf32>", client.ask("hover", 1, 3)["contents"]["value"])
        self.assertRegex(self.module(client), "(?s)memref.copy.*llvm.mlir.constant\\(1")

    def test_what_the_tool_finds(self):
        client = self.start({"fallback": MLIR_OPT})
        (error,) = client.open(TOSA.replace("%a : (", "%a, %a : ("))
        self.assertEqual((error["severity"], start_of(error)[0]), (ERROR, 1))
        model = DIALECTS[DIALECTS.index("  func.func @model"):DIALECTS.index("  gpu.module")]
        self.assertLessEqual(set(codes(client.open(model))), {"copy"})
        self.assertIn((1, "alloc 16 B"), hints(client))
        (notice,) = client.open(TOSA.replace("tosa.abs", "toy.abs"))
        self.assertEqual((notice["severity"], start_of(notice)[0]), (INFORMATION, 1))

    def test_a_tool_that_is_missing_or_crashes(self):
        for tool, words in (("/no/such/tool", "cannot run"),
                            (self.script("crashes", "kill -KILL $$"), "signal 9")):
            (notice,) = self.start({"fallback": tool}).open(TOSA)
            self.assertEqual(notice["severity"], INFORMATION)
            self.assertIn(words, notice["message"])

    def test_it_runs_only_if_needed(self):
        client = self.start({"fallback": self.script("tool")})
        self.assertEqual(codes(client.open(CONFLICT)), ["copy"])
        self.assertEqual(codes(client.open(TOSA + "wrong")), ["pipeline", "unknown-op"])
        self.assertEqual(self.log("tool"), "")

    def test_nothing_waits_for_a_slow_tool(self):
        started = self.folder / "started"
        os.mkfifo(started)
        client = self.start({"fallback": self.script("slow", f"echo $$ >{started}; sleep 999")})
        client.write(frame({"method": "textDocument/didOpen",
                            "params": {"textDocument": {"uri": URI, "version": 0, "text": TOSA}}}))
        first = int(started.read_text())
        self.assertEqual(start_of(client.ask("definition", 2, 10)[0]), (1, 2))
        self.assertEqual(codes(client.open(CONFLICT, URI + "2")), ["copy"])
        second = int(started.read_text())
        self.assertEqual(client.change({"text": ""}), [])
        for pid in (first, second):
            self.assertRaises(ProcessLookupError, os.kill, pid, 0)

    def test_a_file_names_no_program(self):
        other = self.script("other")
        client = self.start({"fallback": self.script("tool")})
        for script in (f"{other} %s", f"{self.script('mlir-opt')} %s --sccp",
                       f"bufd-opt %s --fallback={other} --sccp",
                       f"BUFD_FALLBACK={other} bufd-opt %s --sccp",
                       f"mlir-opt %s --load-pass-plugin={other}", f"mlir-opt %s @{other}",
                       f"mlir-opt %s --mlir-pass-pipeline-crash-reproducer={other}",
                       "mlir-opt %s --gpu-module-to-binary=toolkit=other",
                       "mlir-opt %s --inline=default-pipeline=other",
                       "mlir-opt %s -p 'func.func(cse' | mlir-opt -p 'cse),other'",
                       "mlir-opt %s -p 'sccp{a=\"},other{b=\"}'",
                       "mlir-opt %s -p 'a.\"(cse),other,b.\"(sccp)'"):
            before = self.log("tool")
            client.open(f"// RUN: {script}\n{TOSA}")
            self.assertNotEqual(self.log("tool"), before, script)
            self.assertNotIn("other", self.log("tool"), script)
        self.assertEqual(self.log("other") + self.log("mlir-opt"), "")

    def test_only_the_first_settings_name_a_program(self):
        other = self.script("other")
        for settings in ({"flags": [f"--fallback={other}"]}, {"fallback": os.path.relpath(other)}):
            client = self.start(settings)
            self.assertEqual(codes(client.open(TOSA)), ["pipeline"])
            client.notify("workspace/didChangeConfiguration",
                          settings={"bufd": {"fallback": other}})
            self.assertEqual(codes(client.diagnostics()), ["pipeline"])
        self.assertEqual(self.log("other"), "")

    def test_a_projects_own_pass(self):
        tool = self.script("tool", f'exec {MLIR_OPT} $(echo "$@" | sed s/my-pass/sccp/)')
        client = self.start({"fallback": tool, "pipeline": "my-pass,one-shot-bufferize"})
        self.assertEqual(codes(client.open(CONFLICT)), ["copy"])
        self.assertIn("my-pass", self.log("tool"))


run_tests()
