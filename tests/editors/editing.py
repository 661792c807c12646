#!/usr/bin/python3
"""usage: tests/editors/editing.py BUFD_LSP. Completion, hovers on ops, renaming and quick fixes."""
from pathlib import Path

from lsp_case import CONFLICT, NAMES, Case, apply, place_of, run_tests, start_of
from lsp_client import URI, span

CURSOR = "‸"
FAILED = -32803

SCOPES = """\
#map = affine_map<(d0) -> (d0)>
module @inner { func.func private @deep() }
func.func @other(%elsewhere: i32) { return }
func.func @f(%n: index) {
  %pair:2 = "a.b"() : () -> (i32, f32)
  %loop = scf.for %i = %n to %n step %n iter_args(%sum = %n) -> index {
    %inside = arith.addi %i, %i : index
    IN_LOOP
    scf.yield %inside : index
  }
  AFTER
  %later = arith.constant 0 : index
  cf.br ^end
^end:
  return
}
"""


class Completion(Case):
    def items(self, client, text):
        client.open(text.replace(CURSOR, ""))
        return client.ask("completion", *place_of(text, CURSOR))["items"]

    def labels(self, client, text):
        return [item["label"] for item in self.items(client, text)]

    def test_names_in_scope(self):
        client = self.start()
        for hole, line, labels in (
                ("IN_LOOP", "%x = arith.addi %‸", "%inside %sum %i %pair#0 %pair#1 %n"),
                ("AFTER", "%x = arith.addi %n, %lo‸", "%loop %pair#0 %pair#1 %n"),
                ("AFTER", "%x = tosa.add %‸", "%loop %pair#0 %pair#1 %n"),
                ("AFTER", "call @‸", "@f @other @inner"),
                ("AFTER", '"a.b"() {a = @inner::@‸} : () -> ()', "@deep"),
                ("AFTER", "cf.br ^‸", "^end"),
                ("AFTER", "%x = affine.apply #m‸", "#map"),
                ("AFTER", "%x = arith.addi %pair#‸", "%loop %pair#0 %pair#1 %n"),
                ("AFTER", '"a.b"() {url = "a://b", map = #‸} : () -> ()', "#map"),
                ("AFTER", "// %‸", "")):
            text = SCOPES.replace(hole, line).replace("IN_LOOP", "").replace("AFTER", "")
            self.assertEqual(self.labels(client, text), labels.split(), line)

    def test_an_item_replaces_what_was_typed(self):
        client = self.start()
        for whole, part in (("%new, %old", "%new, %o‸"), ("= tensor.extract", "= tensor.ex‸")):
            text = CONFLICT.replace(whole, part)
            (item,) = [item for item in self.items(client, text)
                       if item["label"] == whole.split()[-1]]
            self.assertEqual(apply(text.replace(CURSOR, ""), [item["textEdit"]]), CONFLICT)
            self.assertIn("f32" if "%" in item["label"] else "indices",
                          item.get("detail", item.get("documentation")))

    def test_a_long_function(self):
        client = self.start()
        body = "".join(f"%v{i} = arith.constant 0 : i32\n" for i in range(2000))
        client.open(f"func.func @f() {{\n{body}return %v19\n}}")
        short, longer = (client.ask("completion", 2001, column) for column in (8, 11))
        self.assertTrue(short["isIncomplete"])
        self.assertEqual(short["items"][0]["label"], "%v1999")
        self.assertEqual(len(longer["items"]), 111)

    def test_ops(self):
        client = self.start({"flags": [
            f"--dialect-file={Path('docs/examples/accelerator.json').resolve()}"]})
        for line in ("‸", "%a, %b:2 = ari‸", '%a = "‸', "tosa.su‸"):
            labels = self.labels(client, f"func.func @f() {{\n  tosa.yield\n  {line}\n}}")
            self.assertLessEqual({"arith.addi", "func.return", "tosa.yield"}, set(labels), line)
            self.assertTrue(any(label.startswith("npu.") for label in labels))
            self.assertNotIn("tosa.su", labels)
            self.assertEqual(len(labels), len(set(labels)))
        self.assertEqual(self.labels(client, "%a = arith.constant 0 : i‸"), [])

    def test_passes_in_a_run_line(self):
        client = self.start()
        for typed, label in (
                ("--one-s‸", "--one-shot-bufferize"), ("-cse -can‸", "-canonicalize"),
                ("-p 'builtin.module(cse,func.func(‸", "canonicalize"),
                ("-p 'builtin.module(plan-buffers{arena}, c‸", "cse"),
                ("--one-shot-bufferize=‸", "allow-unknown-ops"),
                ('--one-shot-bufferize="allow-unknown-ops buf‸', "bufferize-function-boundaries"),
                ('--one-shot-bufferize="allow-unknown-ops" --‸', "--cse"),
                ("-p 'one-shot-bufferize{unknown-type-conversion=‸", "identity-layout-map"),
                ("\\\n// RUN:   --‸", "--plan-buffers")):
            self.assertIn(label, self.labels(client, f"// RUN: mlir-opt %s {typed}\n"), typed)
        for text in ("// --‸", "// RUN: mlir-opt %s --one-shot-bufferize=allow-unknown-ops ‸"):
            self.assertEqual(self.labels(client, text), [])


class Hovers(Case):
    def test_any_op(self):
        client = self.start()
        text = CONFLICT.replace("  return", '  "a.b"(%x) : (f32) -> ()\n  tosa.yield\n  return')
        client.open(text)
        for word, start in (
                ("tensor.extract", "tensor.extract : (tensor<4xf32>, index) -> f32\noperands: "),
                ("return", "func.return : (tensor<4xf32>, f32) -> ()\n"),
                ("func.func", "func.func : () -> ()\n"),
                ('"a.b"', "a.b : (f32) -> ()\nbufd has no description"),
                ("tosa.yield", "tosa.yield\nbufd has no description")):
            line, column = place_of(text, word)
            hover = client.ask("hover", line, column + 1)
            self.assertEqual(hover["contents"]["value"][:len(start)], start)
            self.assertEqual(hover["range"], span(line, column, column + len(word)))


class Renaming(Case):
    def rename(self, client, text, word, name):
        client.open(text)
        answer = client.ask("rename", *place_of(text, word), newName=name)
        return answer if isinstance(answer, int) else apply(text, answer["changes"][URI])

    def test_each_kind_of_name(self):
        client = self.start()
        for word, name, expected in (
                ("%x#1", "both", NAMES.replace("%x", "%both")),
                ("%a)", "%b", NAMES.replace("%a", "%b", 2)),
                ("^next:", "7", NAMES.replace("^next", "^7")),
                ("#map(", "#id", NAMES.replace("#map =", "#id =").replace("#map(", "#id(")),
                ("!int)", "word", NAMES.replace("!int", "!word")),
                ("@two}", "f", NAMES.replace("@two", "@f", 1).replace("::@two", "::@f"))):
            renamed = self.rename(client, NAMES, word, name)
            self.assertEqual(renamed, expected)
            self.assertEqual([item for item in client.open(renamed) if item["severity"] == 1], [])

    def test_symbols_in_quotes(self):
        text = ('"func.func"() <{sym_name = "old", function_type = () -> ()}> ({\n'
                '  func.call @"old"() : () -> ()\n  func.call @old() : () -> ()\n'
                "  func.return\n}) : () -> ()\n")
        self.assertEqual(self.rename(self.start(), text, "@old", "new"), text.replace("old", "new"))

    def test_only_the_name_changes(self):
        """Each text has OLD where it must change, and the cursor at ‸."""
        use = '\n"a.use"() {of = ‸@OLD} : () -> ()'
        for text in (
                '"builtin.module"() ({\n  "a.f"() {sym_name = "f"} : () -> ()\n'
                '}) {sym_name = "OLD"} : () -> ()' + use,
                '"builtin.module"() ({\n  func.func private @OLD()' + use +
                '\n}) {sym_name = "m"} : () -> ()\nfunc.func private @old()',
                '"a.f"() <{a.sym_name = "x", b = {sym_name = "y"}, c = "sym_name",\n'
                '  "sym_name" = "OLD"}> : () -> ()' + use,
                '%r = "a.f"() {of = @other, sym_name = "OLD"} : () -> i32' + use,
                "func.func // see @other\n  private @OLD()" + use,
                "module @m { func.func private ‸@OLD() }\nfunc.func private @old()\n"
                '"a.use"() {of = @m :: @OLD} : () -> ()',
                '‸#OLD = 1\n"a.use"() {a = #OLD, b = #old<"x">} : () -> ()'):
            client = self.start()
            before = text.replace("OLD", "old")
            self.assertEqual([item for item in client.open(before.replace(CURSOR, ""))
                              if item["severity"] == 1], [])
            answer = client.ask("rename", *place_of(before, CURSOR), newName="new")
            self.assertEqual(apply(before.replace(CURSOR, ""), answer["changes"][URI]),
                             text.replace("OLD", "new").replace(CURSOR, ""))

    def test_an_escape_and_a_minus(self):
        text = ('func.func @f(%0: index, %m: memref<4xi8>) {\n'
                '  %v = affine.load %m[%0-1] : memref<4xi8>\n'
                '  call @"\\66"(%0, %m) : (index, memref<4xi8>) -> ()\n  return\n}\n')
        client = self.start()
        for word in ("@f", "%0"):
            renamed = self.rename(client, text, word, "new")
            self.assertEqual([item for item in client.open(renamed) if item["severity"] == 1], [])

    def test_refusals(self):
        client = self.start()
        for word, name in (("%y", "x"), ("%y", "a"), ("@g", "two"), ("%y", "1a"), ("%y", ""),
                           ("@g", "a b"), ("@g", "1"), ("#map", "a.b"), ("arith", "a")):
            self.assertEqual(self.rename(client, NAMES, word, name), FAILED, (word, name))

    def test_preparing(self):
        self.start()
        self.assertIs(self.offer["renameProvider"], True)
        client = self.start(textDocument={"rename": {"prepareSupport": True}})
        self.assertEqual(self.offer["renameProvider"], {"prepareProvider": True})
        client.open(NAMES)
        self.assertEqual(client.ask("prepareRename", 12, 9),
                         {"range": span(12, 9, 13), "placeholder": "x"})
        self.assertIsNone(client.ask("prepareRename", 12, 3))

    def test_highlights(self):
        client = self.start()
        client.open(CONFLICT)
        found = client.ask("documentHighlight", 3, 10)
        self.assertEqual([(start_of(item), item["kind"]) for item in found],
                         [((1, 2), 3), ((3, 9), 2)])


LATE_READ = """\
func.func @f(%t: tensor<4xf32>, %x: f32, %n: index, %m: memref<index>) -> (tensor<4xf32>, f32) {
  %new = scf.for %i = %n to %n step %n iter_args(%a = %t) -> tensor<4xf32> {
    %b = tensor.insert %x into %a[%i] : tensor<4xf32>
    scf.yield %b : tensor<4xf32>
  }
  %one = arith.constant 1 : index // Needed.
  // This stays.
  %y = arith.negf %x : f32
  %old = tensor.extract %t[%one]
    : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}
"""

WRITES = """\
func.func @f(ARGUMENT, %x: f32, %i: index) -> tensor<4xf32> {
  FIRST
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %new : tensor<4xf32>
}
"""

LENDS = """\
func.func @f(%x: f32, %i: index) -> (f32, f32) {
  %t = tensor.splat %x : tensor<4xf32>
  %m = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  %a = memref.load %m[%i] : memref<4xf32>
  %b = tensor.extract %t[%i] : tensor<4xf32>
  return %a, %b : f32, f32
}
"""


class QuickFixes(Case):
    def setUp(self):
        self.client = self.start(textDocument={"codeAction": {"codeActionLiteralSupport": {}}})

    def fixes(self, text):
        (found,) = self.client.open(text)
        return self.client.ask("codeAction", range=found["range"],
                               context={"diagnostics": [found], "only": ["quickfix"]})

    def fixed(self, text):
        """The text after its one fix, which must leave no diagnostic."""
        (fix,) = self.fixes(text)
        self.assertEqual((fix["kind"], len(fix["diagnostics"])), ("quickfix", 1))
        text = apply(text, fix["edit"]["changes"][URI])
        self.assertEqual(self.client.open(text), [])
        return text

    def test_moving_a_read(self):
        for text, order in ((CONFLICT, (0, 2, 1, 3, 4)),
                            (LATE_READ, (0, 5, 8, 9, 1, 2, 3, 4, 6, 7, 10, 11))):
            self.assertEqual(self.fixed(text), "".join(text.splitlines(True)[i] for i in order))

    def test_reads_that_must_stay(self):
        for old, new in (("arith.constant 1 : index", "memref.load %m[] : memref<index>"),
                         ("arith.constant 1 : index", '"a.b"() : () -> index'),
                         ("%b", "%old"), ("f32\n  %old", "f32  %old")):
            self.assertEqual(self.fixes(LATE_READ.replace(old, new)), [], new)

    def test_marks(self):
        to_tensor = "%t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>"
        for argument, first, old, new in (
                ("%t: tensor<4xf32> {bufferization.writable = false}", "", "false", "true"),
                ("%m: memref<4xf32>", to_tensor, "restrict", "restrict writable")):
            text = WRITES.replace("ARGUMENT", argument).replace("FIRST", first)
            self.assertEqual(self.fixed(text), text.replace(old, new))
        self.assertEqual(self.fixed(LENDS), LENDS.replace("to_buffer %t", "to_buffer %t read_only"))

    def test_a_misspelt_op(self):
        self.assertEqual(self.fixed("%0 = arith.constnt 1 : i32"), "%0 = arith.constant 1 : i32")

    def test_only_what_was_asked_for(self):
        self.client.open(CONFLICT)
        for line, only, count in ((2, None, 1), (3, None, 0), (2, ["source"], 0)):
            found = self.client.ask("codeAction", range=span(line, 9, 9), context={"only": only})
            self.assertEqual(len(found), count)
        plain = self.start()
        plain.open(CONFLICT)
        self.assertEqual(plain.ask("codeAction", range=span(2, 9, 9)), [])


run_tests()
