#!/usr/bin/python3
"""usage: tests/editors/protocol.py BUFD_LSP [MUTANTS]. Speaks LSP to the real program."""
import json
import random
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

from lsp_case import CONFLICT, NAMES, PROGRAM, Case, run_tests, start_of
from lsp_client import URI, Client, frame, span

MUTANTS = int(sys.argv[2]) if len(sys.argv) > 2 else 300


class LifeCycle(Case):
    def test_order_of_requests(self):
        client = Client(PROGRAM)
        self.assertEqual(client.ask("hover"), -32002)
        client.request("initialize", capabilities={})
        self.assertEqual(client.request("initialize", capabilities={}), -32600)
        self.assertEqual(client.request("$/nothing"), -32601)
        self.assertEqual(client.ask("hover"), -32602)
        client.open("")
        self.assertEqual(client.ask("hover", -1), -32602)
        client.request("shutdown")
        self.assertEqual(client.ask("hover"), -32600)
        client.notify("exit")
        self.assertEqual(client.process.wait(), 0)
        client.close()

    def test_what_ends_it_with_a_failure(self):
        for data in (frame({"method": "exit"}), b"Content-Length: 268435457\r\n\r\n",
                     b"Content-Length: x\r\n\r\n", b"Other: 1\r\n\r\n", b"x" * 5000):
            client = Client(PROGRAM)
            client.write(data)
            self.assertEqual(client.process.wait(), 1)
            client.close()

    def test_bad_messages(self):
        client = self.start()
        client.write(b"content-length: 2\r\nContent-Type: x\r\n\r\n[]Content-Length: 1\r\n\r\n{")
        self.assertEqual([client.read()["error"]["code"] for _ in range(2)], [-32600, -32700])

    def test_an_edit_cancels_stale_work(self):
        client = self.start()
        document: dict = {"uri": URI, "version": 1}
        symbols: dict = {"method": "textDocument/documentSymbol",
                         "params": {"textDocument": document}}
        messages: list = [
            {"method": "textDocument/didOpen",
             "params": {"textDocument": {**document, "text": "wrong"}}},
            {"id": "a", **symbols}, {"id": "b", **symbols},
            {"method": "$/cancelRequest", "params": {"id": "b"}},
            {"method": "textDocument/didChange",
             "params": {"textDocument": {"uri": URI, "version": 2},
                        "contentChanges": [{"text": ""}]}}]
        client.write(b"".join(map(frame, messages)))  # At once, so all come before any analysis.
        replies = [client.read() for _ in range(3)]
        self.assertEqual([(reply["id"], reply["error"]["code"]) for reply in replies[:2]],
                         [("b", -32800), ("a", -32801)])
        self.assertEqual(replies[2]["params"], {"uri": URI, "version": 2, "diagnostics": []})

    def test_edits_while_it_works(self):
        client = self.start()
        client.open("".join(CONFLICT.replace("@f", f"@f{i}") for i in range(1500)))
        for version in range(2, 12):
            client.notify("textDocument/didChange", textDocument={"uri": URI, "version": version},
                          contentChanges=[{"range": span(0, 0, 0), "text": "\n"}])
            client.request("$/nothing")
        client.version = 12
        found = client.change({"range": span(0, 0, 0), "text": "\n"})
        self.assertEqual(start_of(found[0]), (12, 9))
        self.assertEqual(found[-1]["message"], "500 more diagnostics are not shown")

    def test_closing_clears_diagnostics(self):
        client = self.start()
        self.assertEqual(len(client.open("wrong")), 1)
        client.notify("textDocument/didClose", textDocument={"uri": URI})
        self.assertEqual(client.diagnostics(), [])


class Positions(Case):
    def test_encodings_and_line_ends(self):
        line = 'func.func @"é€😀"(%a: i32) { "func.return"(%a, %b) : (i32, i32) -> () }'
        for name, codec, unit in (("utf-16", "utf-16-le", 2), ("utf-8", "utf-8", 1)):
            client = self.start(general={"positionEncodings": [name]})
            self.assertEqual(self.offer["positionEncoding"], name)
            for lead, row in (("", 0), ("\ufeff", 0), ("// 😀\r\n\r\n", 2), ("\r\t", 1)):
                text = lead.rpartition("\n")[2].rpartition("\r")[2] + line

                def place(word):
                    column = len(text[:text.index(word)].encode(codec)) // unit
                    return span(row, column, column + 2)
                self.assertEqual(client.open(lead + line + "\r\n")[0]["range"], place("%b"))
                found = client.ask("definition", row, place("%a,")["start"]["character"])
                self.assertEqual(found[0]["range"], place("%a:"))
                found = client.change({"range": place("%b"), "text": "%a"})
                self.assertEqual([item["code"] for item in found], ["invalid-ir"])

    def test_nuls_and_halves_of_surrogate_pairs(self):
        def change(client, line, start, end, text):
            """Sends `text` as it is, between JSON's quotes, and gives the place of the error."""
            client.version += 1
            body = json.dumps({"method": "textDocument/didChange", "params": {
                "textDocument": {"uri": URI, "version": client.version},
                "contentChanges": [{"range": span(line, start, end), "text": "TEXT"}]}})
            data = body.encode().replace(b"TEXT", text)
            client.write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
            (error,) = client.diagnostics()
            return start_of(error)[1]

        line = 'module attributes {a.b = ""} { wrong }'
        inside, wrong = line.index('"') + 1, line.index("wrong")
        for encoding, half, pair in (("utf-16", 1, 2), ("utf-8", 3, 4)):
            client = self.start(general={"positionEncodings": [encoding]})
            for text, width in ((rb"\u0000", 1), (b"\0", 1), (rb"\ud83d", half), (rb"\uDE00", half),
                                (b"\xed\xa0\xbd", half), (rb"\ud83d\ud83d\ude00", half + pair),
                                (rb"\\\\u0000", 7)):
                client.open(line)
                self.assertEqual(change(client, 0, inside, inside, text), wrong + width, text)
                self.assertEqual(change(client, 0, inside, inside + width, b""), wrong, text)
        client = self.start()
        for start, end, text, left in ((0, 1, b"", 3), (1, 2, b"", 3), (1, 3, b"", 2),
                                       (1, 1, b"x", 5)):
            client.open(line.replace('""', '"😀😀"'))
            self.assertEqual(change(client, 0, inside + start, inside + end, text), wrong + left)

    def test_locations_do_not_move_diagnostics(self):
        text = CONFLICT.replace("4xf32>\n", '4xf32> loc("model.py":70:1)\n')
        self.assertEqual(start_of(self.start().open(text)[0]), (1, 9))


class Features(Case):
    def test_a_conflict(self):
        client = self.start()
        (copy,) = client.open(CONFLICT)
        self.assertEqual((copy["severity"], copy["range"]), (3, span(1, 9, 22)))
        self.assertEqual([start_of(note["location"]) for note in copy["relatedInformation"]],
                         [(0, 13), (1, 9), (2, 9), (2, 9)])
        hints = client.ask("inlayHint", range=span(1, 0, 99))
        self.assertEqual([hint["label"] for hint in hints], ["alloc 16 B", "copy 16 B"])
        self.assertEqual(client.ask("inlayHint", range=span(2, 0, 99)), [])
        value = client.ask("hover", 3, 10)["contents"]["value"]
        self.assertIn("%new : tensor<4xf32>\nbuffer: memref<4xf32>\n", value)
        self.assertIn("line 3: and they are read here", value)
        self.assertIn("[conflict]", client.ask("hover", 1, 12)["contents"]["value"])
        self.assertIn("strided", client.ask("hover", 0, 13)["contents"]["value"])
        self.assertIsNone(client.ask("hover", 2, 36))
        self.assertIn("memref.copy", self.module(client))
        client.change({"range": span(1, 0, 0), "text": "?"})
        self.assertEqual(self.module(client), -32803)

    def test_showing_the_module_as_a_file(self):
        client = Client(PROGRAM)
        client.request("initialize", capabilities={"window": {"showDocument": {"support": True}}})
        client.open(CONFLICT)
        (action,) = client.ask("codeAction", range=span(0, 0, 0), context={"diagnostics": []})
        self.assertEqual(client.ask("codeAction", range=span(0, 0, 0), context={"triggerKind": 2}),
                         [])
        self.assertIsNone(client.request("workspace/executeCommand", **action))
        path = Path(unquote(client.passed_over[-1]["params"]["uri"].removeprefix("file://")))
        self.assertIn("memref.copy", path.read_text())
        self.stop(client)
        self.assertFalse(path.parent.exists())

    def test_navigation_with_and_without_errors(self):
        client = self.start({"pipeline": ""})
        broken = NAMES.replace("addi", "what").replace("-> index {", "-> indx {")
        for text, errors in ((NAMES, 0), (broken, 2)):
            self.assertEqual(len(client.open(text)), errors)
            for use, definition in {(10, 25): (7, 2), (8, 9): (9, 0), (11, 21): (0, 0),
                                    (5, 30): (1, 0), (7, 15): (5, 18), (11, 66): (3, 20),
                                    (11, 58): (2, 7), (11, 26): (6, 13),
                                    (15, 10): (14, 13)}.items():
                self.assertEqual([*map(start_of, client.ask("definition", *use))], [definition])
            for place, uses in {(7, 2): [(10, 18), (10, 24), (12, 9)], (5, 19): [(7, 14)],
                                (12, 10): [(10, 24), (12, 9)], (0, 1): [(11, 20)]}.items():
                self.assertEqual([*map(start_of, client.ask("references", *place))], uses)
            self.assertEqual([symbol["name"] for symbol in client.ask("documentSymbol")],
                             ["#map", "!int", "@inner", "@two", "@two", "@f", "@g"])
            self.assertEqual(client.ask("hover", 12, 10)["contents"]["value"], "%x#1 : i32")

    def test_nested_symbols(self):
        client = self.start(
            textDocument={"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}})
        client.open(NAMES)
        inner = client.ask("documentSymbol")[2]
        self.assertEqual(inner["range"]["end"], {"line": 4, "character": 1})
        self.assertEqual([child["selectionRange"] for child in inner["children"]],
                         [span(3, 20, 24)])

    def test_mutants_of_the_test_files(self):
        client = self.start(textDocument={"codeAction": {"codeActionLiteralSupport": {}}})
        chance = random.Random(1)
        files = [path for path in sorted(Path("tests/ir").rglob("*.mlir"))
                 if path.stat().st_size < 20000]
        for _ in range(MUTANTS):
            text = chance.choice(files).read_text(errors="replace").replace("\0", "")
            for _ in range(chance.randint(1, 8)):
                at, source = chance.randrange(len(text) + 1), chance.randrange(len(text) + 1)
                text = (text[:at] + text[source:source + chance.choice((0, 1, 30))] +
                        text[at + chance.choice((0, 1, 30)):])
            for item in client.open(text):
                self.assertLessEqual(start_of(item)[0], text.count("\n"))
            self.assertIsInstance(client.ask("documentSymbol"), list)
            place = chance.randrange(text.count("\n") + 1), chance.randrange(40)
            self.assertIsInstance(client.ask("completion", *place)["items"], list)
            self.assertNotIsInstance(client.ask("hover", *place), int)
            self.assertNotIn(client.ask("rename", *place, newName="x"), (None, -32602))
            everything = {**span(0, 0, 0), "end": span(10**6, 0, 0)["end"]}
            self.assertIsInstance(client.ask("codeAction", range=everything), list)


class Pipelines(Case):
    def test_run_lines(self):
        client = self.start({"pipeline": ""})
        bufferize = "one-shot-bufferize"
        options = "bufferize-function-boundaries function-boundary-type-conversion=" \
                  "identity-layout-map"
        for script in (
                f'mlir-opt %s -{bufferize}="{options}" | FileCheck %s --check-prefix=A',
                f"bin/bufd-opt --{bufferize}='{options}' -o %t <%s 2>&1 && mlir-opt %t --what",
                f"mlir-opt %s \\\r\n// RUN:   -p 'builtin.module({bufferize}{{{options}}})' >%t",
                f"mlir-opt %s \\\r// RUN: --{bufferize}='{options}'\r// --canonicalize=wrong",
                f"echo %s\n// RUN: cat %s | mlir-opt --pass-pipeline='builtin.module(cse)' | "
                f'mlir-opt-22 --{bufferize}="{options}" -verify-diagnostics'):
            found = client.open(f"// RUN: {script}\n{CONFLICT}")
            self.assertEqual([item["code"] for item in found], ["copy"], script)
            self.assertIn("%arg0: memref<4xf32>,", self.module(client))

    def test_a_pass_that_bufd_lacks(self):
        client = self.start()
        for flags in ("--tosa-to-linalg --one-shot-bufferize --inline",
                      "-p 'builtin.module(tosa-to-linalg,one-shot-bufferize)'"):
            (notice,) = client.open(f"\n// RUN: mlir-opt %s {flags}\n{CONFLICT}")
            self.assertEqual((notice["severity"], start_of(notice)), (3, (1, 0)))
            self.assertIn("tosa-to-linalg", notice["message"])
            self.assertNotIn("memref", self.module(client))

    def test_other_words_that_are_left_out(self):
        client = self.start()
        for word, codes in (("-debug-only=a", ["pipeline", "copy"]), ("@flags", ["pipeline"])):
            found = client.open(f"// RUN: mlir-opt %s {word} --one-shot-bufferize=bufferize-"
                                f"function-boundaries\n{CONFLICT}")
            self.assertEqual([item["code"] for item in found], codes)
            self.assertIn(word.split("=")[0], found[0]["message"])

    def test_the_passes_before_it_run(self):
        client = self.start()
        first = "one-shot-bufferize{bufferize-function-boundaries no-analysis-func-filter=a,b}"
        for flags in ("--one-shot-bufferize=bufferize-function-boundaries --lower --cse",
                      f"-p 'builtin.module({first},lower{{a=(}})'",
                      f"-p 'builtin.module( {first} , gpu.module( lower ), cse)'",
                      f"-p 'builtin.module({first},func.func(cse,lower,cse),lower-more)'",
                      f"-p 'func.func(cse),{first},lower' | "
                      "mlir-opt --buffer-deallocation-pipeline"):
            notice, copy = client.open(f"// RUN: mlir-opt %s {flags}\n{CONFLICT}")
            self.assertRegex(notice["message"], "lower', so only the passes before it run")
            self.assertEqual(copy["code"], "copy")
            self.assertNotIn("dealloc", self.module(client))
        for broken in ("cse{", "cse)", "cse}", "{", "func.func(cse", "cse cse"):
            (notice,) = client.open(f"// RUN: mlir-opt %s -p '{broken}'\n{CONFLICT}")
            self.assertIn("only checks the file", notice["message"])

    def test_split_input(self):
        client = self.start()
        found = client.open(f"// RUN: mlir-opt %s -split-input-file\n{CONFLICT}// -----\n"
                            f"{CONFLICT}wrong")
        self.assertEqual([*map(start_of, found)], [(12, 0)])
        self.assertEqual(start_of(client.ask("definition", 10, 10)[0]), (8, 2))

    def test_dialect_files_and_that_nothing_is_run(self):
        client = self.start()
        with tempfile.TemporaryDirectory(suffix=" é%41#") as name:
            folder = Path(name)
            uri = (folder / "a.mlir").as_uri()
            text = (f"// RUN: touch '{name}/ran'; bufd-opt %s --dialect-file=%S/toy.json\n" +
                    Path("docs/examples/accelerator.mlir").read_text())
            self.assertIn("cannot read the dialect file", client.open(text, uri)[0]["message"])
            (folder / "toy.json").write_text(json.dumps({"ops": 1}))
            self.assertIn("toy.json", client.open(text, uri)[0]["message"])
            (folder / "toy.json").write_text(Path("docs/examples/accelerator.json").read_text())
            self.assertEqual(client.open(text, uri), [])
            self.assertFalse((folder / "ran").exists())

    def test_settings(self):
        client = self.start({"pipeline": "cse"})
        self.assertEqual(client.open(CONFLICT), [])
        client.notify("workspace/didChangeConfiguration",
                      settings={"bufd": {"flags": ["--max-copies=0"]}})
        self.assertEqual([item["code"] for item in client.diagnostics()], ["budget", "copy"])


run_tests()
