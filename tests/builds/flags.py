#!/usr/bin/python3
"""usage: tests/builds/flags.py BUILD

Argument files, depfiles and the formats of diagnostics.
"""
import json
import os
import re
import shutil
from pathlib import Path

from sarif_rules import checked_run, start_of
from support import OPT, PIPELINE, ROOT, InProject, main, run


def opt(*arguments, **options):
    return run(OPT, "--in-process", *arguments, **options)


class ArgumentFiles(InProject):
    def test_each_spelling_gives_the_same_module(self):
        shutil.copy("store.mlir", "it's a.mlir")
        Path("inner").write_text("store.mlir")
        expected = opt("store.mlir", "-p", PIPELINE).stdout
        for lead, text in [
            ("@", f"store.mlir -p '{PIPELINE}'\n"),
            ("@", f"\"it's a.mlir\"\t--pass-pipeline=\"{PIPELINE}\""),
            ("@", f"it\\'s\\ a.mlir \\\n  -p \\\r\n{PIPELINE}"),
            ("@", f"\ufeff@inner\r\n\r\n--pass-pipeline={PIPELINE}\r\n"),
            ("--flagfile=", f"it's a.mlir\n-p\n{PIPELINE}\n"),
            ("--flagfile=", f"\ufeffit's a.mlir\r\n\r\n-p\r\n{PIPELINE}"),
        ]:
            with self.subTest(text):
                Path("args").write_bytes(text.encode())
                self.assertEqual(opt(lead + "args").stdout, expected)

    def test_an_empty_file_adds_nothing(self):
        Path("args").touch()
        self.assertIn("func.func", opt("@args", "store.mlir").stdout)

    def test_a_file_name_can_start_with_the_sign(self):
        shutil.copy("store.mlir", "@store")
        self.assertIn("func.func", opt("--", "@store").stdout)

    def test_faults_name_their_cause(self):
        for text, cause in [(b"'open", "not closed"), (b"@args @args", "name itself"),
                            ("--cse".encode("utf-16"), "UTF-16"), (b"@gone", "'gone': No such"),
                            (b"--persistent_worker", "own command line")]:
            with self.subTest(text):
                Path("args").write_bytes(text)
                self.assertIn(cause, opt("@args", status=1).stderr)


class Depfiles(InProject):
    def test_names_the_input_and_dialects(self):
        os.rename("dsp.json", "a b#$c:d\\ e.json")
        opt("filter.mlir", "--dialect-file=a b#$c:d\\ e.json", "-o", "my out", "--depfile=d")
        dialect = r"a\ b\#$$c\:d\\\ e.json"
        self.assertEqual(Path("d").read_text(), f"my\\ out: filter.mlir {dialect}\n{dialect}:\n")

    def test_standard_input_is_no_prerequisite(self):
        opt("-o", "out", "--depfile=d")
        self.assertEqual(Path("d").read_text(), "out:\n")

    def test_a_failure_writes_nothing(self):
        shutil.copy("store.mlir", "a\nb")
        before = {path: path.read_bytes() for path in Path().iterdir()}
        for arguments, cause in [
            (["filter.mlir", "-o", "out", "--depfile=d"], "dsp.smooth"),
            (["store.mlir", "--depfile=d"], "needs '-o FILE'"),
            (["store.mlir", "-o", "out", "--depfile=./out"], "both name"),
            (["--dialect-file=dsp.json", "-o", "out", "--depfile=dsp.json"], "overwrite"),
            (["a\nb", "-o", "out", "--depfile=d"], "line break"),
        ]:
            self.assertIn(cause, opt(*arguments, status=1).stderr)
        self.assertEqual({path: path.read_bytes() for path in Path().iterdir()}, before)


class Formats(InProject):
    CONFLICT = [ROOT / "docs/examples/accelerator.mlir", "-p", PIPELINE, "--explain",
                "--dialect-file", ROOT / "docs/examples/accelerator.json"]

    def told(self, form, *arguments, status):
        """The same here and through a daemon."""
        command = [*arguments, f"--diagnostics-format={form}"]
        text = opt(*command, status=status).stderr
        self.assertEqual(run(OPT, *command, status=status).stderr, text)
        return text

    def lines(self, *arguments, status=1):
        return [json.loads(x) for x in self.told("json", *arguments, status=status).splitlines()]

    def sarif(self, *arguments, status=1):
        return checked_run(self.told("sarif", *arguments, status=status), status)

    def test_json_lines_are_the_protocols_diagnostics(self):
        [error] = self.lines("filter.mlir")
        self.assertIn("dsp.smooth", error.pop("message"))
        self.assertEqual(error, {"severity": "error", "code": "unknown-op", "file": "filter.mlir",
                                 "line": 2, "column": 13, "notes": []})
        self.assertEqual(self.lines("store.mlir", status=0), [])
        self.assertEqual(self.lines("--no-such-flag")[0]["code"], "driver")

    def test_other_text_stays_inside_the_format(self):
        arguments = ["store.mlir", "--cse", "--mlir-print-ir-after-all", "--stats"]
        text = opt(*arguments).stderr
        self.assertEqual(self.lines(*arguments, status=0), [{"log": text}])
        [note] = self.sarif(*arguments, status=0)["invocations"][0]["toolExecutionNotifications"]
        self.assertEqual(note["message"]["text"].format(), text)

    def test_notes_are_related_locations(self):
        results = self.sarif(*self.CONFLICT, status=0)["results"]
        remarks = self.lines(*self.CONFLICT, status=0)
        self.assertTrue(any(len(remark["notes"]) > 2 for remark in remarks))
        for result, remark in zip(results, remarks, strict=True):
            self.assertEqual(result["level"], "note")
            self.assertEqual(
                [(x["id"], x["message"]["text"], *start_of(x)[1:])
                 for x in result["relatedLocations"]],
                [(i, x["message"], x["line"], x["column"])
                 for i, x in enumerate(remark["notes"])])

    def test_explanations_keep_their_facts(self):
        Path("in.mlir").write_text("""
            func.func @f(%x: f32, %t: tensor<4xf32>, %i: index) -> (tensor<4xf32>, tensor<?xf32>) {
              %new = tensor.insert %x into %t[%i] : tensor<4xf32>
              %old = tensor.extract %t[%i] : tensor<4xf32>
              %s = tensor.splat %old[%i] : tensor<?xf32>
              scf.for %j = %i to %i step %i { %m = memref.alloc() : memref<0xf32> }
              return %new, %s : tensor<4xf32>, tensor<?xf32>
            }""")
        arguments = ["in.mlir", "--explain", "--explain-types", "--one-shot-bufferize=bufferize-"
                     "function-boundaries function-boundary-type-conversion=identity-layout-map"]
        remarks = self.lines(*arguments, status=0)
        four: dict = {"type": "memref<4xf32>", "function": "f", "bytes": 16}
        for buffer in [
            {**four, "argument": 1}, {**four, "result": 0},
            {**four, "cause": "conflict", "in_loop": False},
            {"type": "memref<?xf32>", "function": "f", "cause": "new-tensor", "in_loop": False},
            {**four, "type": "memref<0xf32>", "bytes": 0, "cause": "input", "in_loop": True},
        ]:
            self.assertIn(buffer, [x["buffer"] for x in remarks])
        self.assertEqual([note["role"] for x in remarks for note in x["notes"]],
                         ["definition", "write", "read", "fix"])
        results = self.sarif(*arguments, status=0)["results"]
        for result, remark in zip(results, remarks, strict=True):
            self.assertEqual(result["properties"], {"buffer": remark["buffer"]})
            self.assertEqual([x["properties"] for x in result["relatedLocations"]],
                             [{"role": x["role"]} for x in remark["notes"]])

    def test_columns_count_utf16_units_and_paths_are_uris(self):
        name, before = "é #1:%.mlir", 'module attributes {a.b = "é\U0001F600"} { '
        Path(name).write_text(f"\ufeff{before}oops }}\r\n")
        for path, artifact in [
            (name, {"uri": "%C3%A9%20%231%3A%25.mlir", "uriBaseId": "%SRCROOT%"}),
            (Path(name).resolve(), {"uri": Path(name).resolve().as_uri()}),
        ]:
            [result] = self.sarif(path)["results"]
            self.assertEqual(result["level"], "error")
            self.assertEqual(result["locations"], [{"physicalLocation": {
                "artifactLocation": artifact,
                "region": {"startLine": 1, "startColumn": len(before) + 2,
                           "endLine": 1, "endColumn": len(before) + 2 + len("oops")}}}])

    def test_places_in_dialect_files(self):
        Path("dsp.json").write_text('{"éé": /}')
        [result] = self.sarif("store.mlir", "--dialect-file=dsp.json")["results"]
        self.assertEqual(result["locations"][0]["physicalLocation"]["region"]["startColumn"], 8)
        Path("dsp.json").write_text('{"version": 1, "dialect": "?"}')
        [result] = self.sarif("store.mlir", "--dialect-file=dsp.json")["results"]
        self.assertEqual(result["locations"][0]["logicalLocations"],
                         [{"fullyQualifiedName": "$.dialect"}])

    def test_a_fault_with_no_place_is_at_the_start_of_the_input(self):
        Path("module.json").write_text('{"version": 1, "ops": 7}')
        for arguments, uri in [(["store.mlir", "-p", "func.func(csee)"], "store.mlir"),
                               (["store.mlir", "--cse=wrong"], "store.mlir"),
                               (["module.json"], "module.json"), (["-p", "csee"], "%3Cstdin%3E")]:
            [result] = self.sarif(*arguments)["results"]
            self.assertEqual(start_of(result["locations"][0]), (uri, 1, 1))

    def test_a_note_with_no_place_is_at_its_result(self):
        Path("in.mlir").write_text('func.func private @f() loc("":1:1)\nfunc.func private @f()')
        [error] = self.lines("in.mlir")
        self.assertNotIn("file", error["notes"][0])
        [result] = self.sarif("in.mlir")["results"]
        self.assertEqual(start_of(result["relatedLocations"][0]), ("in.mlir", 2, 1))

    def test_rules_name_pages_of_the_manual(self):
        for rule in self.sarif("store.mlir", status=0)["tool"]["driver"]["rules"]:
            [page] = re.findall(r"See (\S+)", rule["help"]["text"])
            self.assertTrue((ROOT / "docs" / page).is_file(), page)

    def test_any_failure_gives_a_whole_log(self):
        for arguments in [["gone.mlir"], ["--no-such-flag"], ["@gone"], ["a", "b"],
                          ["store.mlir", "-o", "/dev/full"]]:
            [invocation] = self.sarif(*arguments)["invocations"]
            self.assertFalse(invocation["executionSuccessful"])
            self.assertEqual([x["level"] for x in invocation["toolExecutionNotifications"]],
                             ["error"])
        self.assertEqual(self.sarif("store.mlir", status=0)["results"], [])
        self.assertIn("takes text, json or sarif", self.told("xml", status=1))


main()
