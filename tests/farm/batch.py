#!/usr/bin/python3
"""usage: tests/farm/batch.py BUILD

Runs `bufd batch` on one daemon.
"""
import json
import os
import pty
import signal
import subprocess
import sys
import unittest
from xml.etree import ElementTree

import jsonschema

from rig import (BUFD, BUFD_OPT, FAULTY_BUFD, PATIENCE, PIPELINE, ROOT, Rig, local_results, module,
                 status_of, wait_until)

sys.path.append(str(ROOT / "tests/builds"))
from sarif_rules import checked_run, start_of  # noqa: E402

RESULTS = local_results(range(8))
WARNS = "--canonicalize=disable-patterns=any"


class Batch(Rig):
    def setUp(self):
        super().setUp()
        self.daemon = self.start_daemon("s", "--workers=2")
        self.environment["BUFD_SERVER"] = "unix:s"
        self.write("a.mlir", module(0))
        self.write("b.mlir", module(1))

    def batch(self, code, summary, *arguments):
        return self.finish(self.start_batch(PIPELINE, *arguments), code, summary)

    def test_outputs_keep_the_paths_of_inputs(self):
        for number, name in enumerate(["in/x/m.mlir", "in/y/m.mlir", "deep/m.mlir"]):
            self.write(name, module(number))
        (self.folder / "deep/er").mkdir()
        (self.folder / "in/link").symlink_to("../deep/er")
        said = self.batch(0, (4, 0, 0), "--base=in", "in/x/m.mlir", "./in//x/m.mlir",
                          "in/x/../y/m.mlir", "in/link/../m.mlir", "in/../a.mlir")
        outside = str(self.folder)[1:]
        self.assertEqual(said, "")
        self.assertEqual(self.outputs(), {"x/m.mlir": RESULTS[0], "y/m.mlir": RESULTS[1],
                                          f"{outside}/deep/m.mlir": RESULTS[2],
                                          f"{outside}/a.mlir": RESULTS[0]})

    def test_the_extension_follows_the_form(self):
        self.batch(0, (1, 0, 0), "--emit=json", "a.mlir")
        local = subprocess.check_output([BUFD_OPT, "--in-process", "--emit=json", PIPELINE,
                                         "a.mlir"], cwd=self.folder, text=True)
        self.assertEqual(self.outputs(), {"a.json": local})
        self.write("a.json", local)
        self.assertIn("would both be written to 'out/a.json'",
                      self.batch(1, None, "--emit=json", "a.mlir", "a.json"))

    def test_no_input_is_overwritten(self):
        self.write("out/a.mlir", module(2))
        (self.folder / "here").symlink_to(".")
        for flags in (["-o", "."], ["-o", "here"], ["-o", "new/.."], ["out/a.mlir"],
                      ["--junit=a.mlir"], ["--junit=out/b.mlir"], ["--dialect-file=out/a.mlir"],
                      ["--stats-json=a.mlir"], ["--stats-json=out/b.mlir"]):
            self.assertIn("would overwrite", self.batch(1, None, "a.mlir", "b.mlir", *flags))
        (self.folder / "broken").symlink_to("nothing")
        self.assertIn("would overwrite", self.batch(1, None, "broken", "-o", "."))
        self.assertEqual((self.folder / "a.mlir").read_text(), module(0))
        self.assertEqual(self.outputs(), {"a.mlir": module(2)})

    def test_a_link_among_the_outputs_is_replaced(self):
        (self.folder / "out").mkdir()
        (self.folder / "out/a.mlir").symlink_to("../b.mlir")
        self.batch(0, (1, 0, 0), "a.mlir")
        self.assertEqual((self.folder / "b.mlir").read_text(), module(1))
        self.assertEqual(self.outputs(), {"a.mlir": RESULTS[0]})

    def test_manifests_as_people_save_them(self):
        self.write("in/one file.mlir", module(0))
        self.write("in/sub/b.mlir", module(1))
        clean = "# Models\none file.mlir\n\nsub/b.mlir\n"
        self.batch(0, (2, 0, 0), "--manifest", self.write("in/list", clean))
        self.assertEqual(self.outputs(), {"one file.mlir": RESULTS[0], "sub/b.mlir": RESULTS[1]})
        for text in (clean.replace("\n", "\r\n"), clean.replace("\n", "\r"), "\ufeff" + clean,
                     clean.rstrip(), clean.replace("\n", " \n\t")):
            self.batch(0, (0, 2, 0), "--manifest", self.write("in/list", text))
        self.write("in/list", clean.encode("utf-16"))
        self.assertIn("UTF-16", self.batch(1, None, "--manifest=in/list"))
        self.batch(0, (0, 0, 0), "--manifest", self.write("in/list"))

    def test_only_what_is_out_of_date_is_done_again(self):
        both = ["a.mlir", "b.mlir"]
        self.batch(0, (2, 0, 0), *both)
        os.utime(self.folder / "a.mlir")
        self.batch(0, (0, 1, 0), "a.mlir", "--priority=interactive")
        self.batch(0, (0, 2, 0), *both)
        self.assertEqual(self.jobs("s")["compiled"], 2)
        for spoil in (lambda: self.write("a.mlir", module(2)),
                      lambda: os.unlink(self.folder / "out/a.mlir"),
                      lambda: self.write("out/a.mlir", RESULTS[3])):
            spoil()
            self.batch(0, (1, 1, 0), *both)
            self.assertEqual(self.outputs(), {"a.mlir": RESULTS[2], "b.mlir": RESULTS[1]})
        flags = []
        for flag in ("--cse", "--mlir-print-debuginfo", "--max-copies=5", "--max-copies=6",
                     "--emit=generic"):
            flags.append(flag)
            self.batch(0, (2, 0, 0), *both, *flags)
            self.batch(0, (0, 2, 0), *both, *flags)

    def test_a_fault_that_all_files_share_costs_no_output(self):
        names = [self.write(f"{i}.mlir", module(i)) for i in range(2)]
        self.batch(0, (2, 0, 0), *names)
        before = self.outputs()
        self.write("broken.json", "{,}")
        for flags, cause in [(["-p", "func.func(csee)"], "csee"), (["--cse=wrong"], "wrong"),
                             (["--dialect-file=broken.json"], "broken.json")]:
            said = self.finish(self.start_batch(*flags, *names), 1)
            self.assertEqual(said.count("error:"), 1, said)
            self.assertIn(cause, said)
        self.assertEqual(self.outputs(), before)

    def test_a_dialect_file_counts(self):
        examples = ROOT / "docs/examples"
        description = json.loads((examples / "accelerator.json").read_text())
        arguments = ["--dialect-file=d.json", examples / "accelerator.mlir"]
        for indent, summary in ((1, (1, 0, 0)), (1, (0, 1, 0)), (2, (1, 0, 0))):
            self.write("d.json", json.dumps(description, indent=indent))
            self.finish(self.start_batch(*arguments), 0, summary)

    def test_the_build_of_the_daemon_counts(self):
        self.batch(0, (1, 0, 0), "a.mlir")
        build = status_of(self.folder / "s")["build"].encode()
        self.write("other", FAULTY_BUFD.read_bytes().replace(build, b"0" * len(build)))
        (self.folder / "other").chmod(0o700)
        self.start_daemon("t", program=self.folder / "other")
        self.batch(0, (1, 0, 0), "a.mlir", "--server=unix:t")
        self.batch(0, (0, 1, 0), "a.mlir", "--server=unix:t")

    def test_failures_lose_their_outputs_and_stop_nothing(self):
        names = [self.write("c.mlir", module(2)), "a.mlir", "b.mlir"]
        self.batch(0, (3, 0, 0), *names)
        self.write("a.mlir", "wrong")
        self.write("b.mlir", module(3))
        (self.folder / "c.mlir").unlink()
        said = self.batch(1, (1, 0, 2), "--connections=1", *names)
        self.assertRegex(said, r"cannot open input file 'c.mlir'.*\na.mlir:1:1: error: .*\nwrong\n")
        self.assertRegex(self.printed, r"^failed: c.mlir\nfailed: a.mlir\n1 compiled")
        self.assertEqual(self.outputs(), {"b.mlir": RESULTS[3]})

    def test_junit_keeps_text_as_text(self):
        name = "<b a=\"&amp;\">]]>\t\n'é\x1b.mlir"
        self.write(name, b"wrong // </failure>]]>&\x01\xff\xef\xbf\xbe")
        self.batch(0, (1, 0, 0), "a.mlir")
        said = self.batch(1, (1, 1, 2), "--junit=r.xml", "a.mlir", "b.mlir", name, "missing")
        self.assertNotIn("\x1b", said + self.printed)
        suite = ElementTree.parse(self.folder / "r.xml").getroot()[0]
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors", "skipped")],
                         ["4", "1", "1", "0"])
        self.assertEqual([(case.get("name"), [part.tag for part in case]) for case in suite],
                         [("a.mlir", []), ("b.mlir", []),
                          (name.replace("\x1b", "\ufffd"), ["failure"]), ("missing", ["error"])])
        self.assertIn("wrong // </failure>]]>&", suite[2][0].text or "")

    def test_statistics_and_budgets(self):
        said = self.batch(0, (1, 0, 0), "@" + self.write("flags", "--stats a.mlir"))
        self.assertRegex(said, r"^a.mlir:\n.*\n.*@f0")
        self.batch(1, (0, 0, 1), "b.mlir", "--max-copies=0")

    def test_statistics_of_all_files_in_one(self):
        def functions(path):
            return json.loads((self.folder / path).read_text())["functions"]

        expected = []
        for name in ("a.mlir", "b.mlir"):
            subprocess.run([BUFD_OPT, "--in-process", PIPELINE, name, "--stats-json=one.json"],
                           cwd=self.folder, stdout=subprocess.DEVNULL, check=True)
            expected += [{**function, "input": name} for function in functions("one.json")]
        both = ["--stats-json=all.json", "a.mlir", "b.mlir"]
        self.batch(0, (1, 0, 0), "--in-process", *both[:2])
        for summary in ((1, 1, 0), (0, 2, 0)):
            self.assertEqual(self.batch(0, summary, *both), "")
            self.assertEqual(functions("all.json"), expected)
        self.assertRegex(self.batch(0, (0, 2, 0), *both, "--stats"), r"b.mlir:\n.*\n.*@f1")
        self.batch(1, (0, 0, 1), "--stats-json=all.json", "b.mlir", "--max-copies=0")
        self.assertEqual([x["over_budget"] for x in functions("all.json")], [["max-copies"]])
        self.assertIn("both name", self.batch(1, None, *both, "--junit=./all.json"))

    def test_a_file_that_is_up_to_date_passes_and_keeps_its_warnings(self):
        arguments = [WARNS, "--explain", "a.mlir", "--junit=r.xml"]
        said = self.batch(0, (1, 0, 0), *arguments)
        self.assertRegex(said, r"(?s)warning: 'canonicalize'.*a.mlir:2:8: remark: .*\^.*note: ")
        self.assertEqual(self.batch(0, (0, 1, 0), *arguments), said)
        [case] = ElementTree.parse(self.folder / "r.xml").getroot()[0]
        self.assertEqual([(part.tag, part.text) for part in case], [("system-err", said)])

        # Without all its warnings, it is not up to date.
        [record] = (self.folder / "out/.bufd-batch/records").iterdir()
        for spoil in (lambda: os.truncate(record, 10), lambda: os.unlink(record)):
            spoil()
            self.assertEqual(self.batch(0, (1, 0, 0), *arguments), said)
        self.assertEqual(self.batch(0, (1, 0, 0), "a.mlir"), "")
        self.assertFalse(record.exists())

    def test_each_format_says_what_bufd_opt_does(self):
        self.write("c.mlir", 'module attributes {a.b = "\U0001F600"} { oops }')
        flags, names = [PIPELINE, WARNS, "--explain", "--explain-types"], ["a.mlir", "c.mlir"]

        def alone(form):
            return [subprocess.run([BUFD_OPT, "--in-process", *flags, name, form], cwd=self.folder,
                                   capture_output=True, text=True).stderr for name in names]

        form = "--diagnostics-format=sarif"
        expected = [result for log, code in zip(alone(form), (0, 1))
                    for result in checked_run(log, code)["results"]]
        self.assertEqual({result["level"] for result in expected}, {"error", "warning", "note"})
        for summary in ((1, 0, 1), (0, 1, 1)):
            run = checked_run(self.finish(self.start_batch(*flags, *names, form), 1, summary), 1)
            self.assertEqual(run["results"], expected)
            self.assertTrue(run["invocations"][0]["executionSuccessful"])
        for form in ("--diagnostics-format=json", "--diagnostics-format=text"):
            batch = self.start_batch(*flags, *names, form, "--connections=1")
            self.assertEqual(self.finish(batch, 1, (0, 1, 1)),
                             "".join(alone(form)).replace("bufd-opt:", "bufd:"))

    def test_any_failure_gives_a_whole_sarif_log(self):
        form = "--diagnostics-format=sarif"
        for code, summary, flag in [(1, (1, 0, 1), "missing"), (2, None, "--no-such-flag"),
                                    (1, (0, 0, 0), "--server=unix:nothing"),
                                    (1, None, "--manifest=missing")]:
            [invocation] = checked_run(self.batch(code, summary, flag, "a.mlir", form),
                                       code)["invocations"]
            self.assertFalse(invocation["executionSuccessful"])
            self.assertEqual([x["level"] for x in invocation["toolExecutionNotifications"]],
                             ["error"])
        self.write("broken.json", "{,}")
        for flag, start in [("--cse=wrong", ("a.mlir", 1)),
                            ("--dialect-file=broken.json", ("broken.json", 1))]:
            log = self.batch(1, None, flag, "a.mlir", "b.mlir", form)
            [result] = checked_run(log, 1)["results"]
            self.assertEqual(start_of(result["locations"][0])[:2], start)

    def test_uris_have_no_idle_parts(self):
        self.write("in/c.mlir", "wrong")
        for folder, uri in ((".//in/./", "in/c.mlir"),
                            (f"/{self.folder}/in", (self.folder / "in/c.mlir").as_uri())):
            log = self.batch(1, (0, 0, 1), folder, "--diagnostics-format=sarif")
            [result] = checked_run(log, 1)["results"]
            self.assertEqual(start_of(result["locations"][0])[0], uri)

    def test_a_name_that_is_not_utf8_keeps_its_uri(self):
        self.write("in/caf\udce9.mlir", "wrong")
        for command in ([str(BUFD), "batch", "-o", "out", "in"],
                        [str(BUFD_OPT), "in/caf\udce9.mlir"]):
            ended = subprocess.run([*command, "--diagnostics-format=sarif"], cwd=self.folder,
                                   env=self.environment, capture_output=True)
            [result] = checked_run(ended.stderr.decode(), 1)["results"]
            self.assertEqual(start_of(result["locations"][0])[0], "in/caf%E9.mlir")

    def test_a_nul_in_a_diagnostic_loses_nothing(self):
        self.write("a.mlir", '"arith.addi"() : () -> i32 loc("x\\00y\\\\u0000":3:4)')
        self.assertRegex(self.batch(1, (0, 0, 1), "--in-process", "a.mlir"),
                         r"^x\ufffdy\\u0000:3:4: error: \S")

    def test_a_folder_stands_for_its_modules(self):
        self.write("in/deep/er/c.mlir", module(2))
        for name in ("in/notes.txt", "in/dialect.json", "in/.draft.mlir", ".hidden/d.mlir"):
            self.write(name, "wrong")
        (self.folder / "in/link.mlir").symlink_to("../a.mlir")
        (self.folder / "in/loop.mlir").symlink_to("..")
        self.batch(0, (2, 0, 0), "in/", "--base=in", "-o", "in/earlier")
        self.batch(0, (0, 2, 0), "--manifest", self.write("list", "in"), "--base=in",
                   "-o", "in/earlier")
        for summary in ((4, 0, 0), (0, 4, 0)):
            self.batch(0, summary, ".", "--junit=r.xml")
        names = ["a.mlir", "b.mlir", "in/deep/er/c.mlir", "in/link.mlir"]
        self.assertEqual(self.outputs(), dict(zip(names, [*RESULTS[:3], RESULTS[0]])))
        suite = ElementTree.parse(self.folder / "r.xml").getroot()[0]
        self.assertEqual([case.get("name") for case in suite], names)

    def test_in_process_needs_no_daemon_and_gives_the_same(self):
        names = [self.write(f"{i}.mlir", module(i)) for i in range(8)]
        self.write("wrong.mlir", "wrong")
        said = self.batch(1, (8, 0, 1), "--in-process", "--connections=4", "wrong.mlir", *names)
        self.assertIn("wrong.mlir:1:1: error", said)
        self.assertEqual(self.outputs(), dict(zip(names, RESULTS)))
        self.batch(0, (0, 8, 0), *names)
        self.assertEqual(self.jobs("s")["compiled"], 0)
        self.assertIn("together", self.batch(2, None, "--in-process", "--server=unix:s", *names))

    def test_a_folder_from_before_there_were_records_opens(self):
        self.write("out/a.mlir", RESULTS[0])
        self.write("out/.bufd-batch/lock")
        self.write("out/.bufd-batch/journal",
                   "a1db9e72c6b182d909000277d2bd4c92 e1a77588808110da0baea848fa988944\n")
        for summary in ((1, 0, 0), (0, 1, 0)):
            self.batch(0, summary, "a.mlir")
        self.assertEqual(self.outputs(), {"a.mlir": RESULTS[0]})

    def test_progress_shows_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        process = self.start(BUFD, "batch", "-o", "out", "a.mlir", "missing", "--connections=1",
                             variables={"TERM": "xterm"}, stdout=subprocess.PIPE, stderr=terminal)
        process.wait(PATIENCE)
        os.write(terminal, b"end")
        shown = b""
        while not shown.endswith(b"end"):
            shown += os.read(screen, 4096)
        self.assertIn(b"[0/2] 0 failed", shown)
        self.assertTrue(shown.endswith(b"[2/2] 1 failed\x1b[K\r\x1b[Kend"), shown)

    def start_held(self, *flags):
        """A batch that has done a.mlir, and is amid its second file."""
        self.write("hold")
        self.write("held/c.mlir", module(2))
        process = self.start_batch(PIPELINE, "--connections=1", "a.mlir", "held/c.mlir", "b.mlir",
                                   *flags)
        wait_until(lambda: (self.folder / "out/a.mlir").exists() and self.jobs("s")["running"])
        return process

    def test_an_interrupted_batch_goes_on_where_it_was(self):
        process = self.start_held()
        self.assertIn("another batch", self.batch(1, None, "b.mlir"))
        process.send_signal(signal.SIGKILL)
        process.wait()
        self.assertEqual(self.outputs(), {"a.mlir": RESULTS[0]})
        with open(self.folder / "out/.bufd-batch/journal", "a") as journal:
            journal.write("0123")
        (self.folder / "hold").unlink()
        for summary in ((2, 1, 0), (0, 3, 0)):
            self.batch(0, summary, "a.mlir", "held/c.mlir", "b.mlir")
        self.assertEqual(self.outputs(),
                         {"a.mlir": RESULTS[0], "b.mlir": RESULTS[1], "held/c.mlir": RESULTS[2]})
        self.assertEqual(sorted(os.listdir(self.folder / "out/.bufd-batch")), ["journal", "lock"])

    def test_a_server_that_stays_away_ends_the_batch(self):
        process = self.start_held("--patience=0")
        self.daemon.kill()
        self.assertIn("unix:s", self.finish(process, 1, (1, 0, 0)))
        self.assertIn("2 not run", self.printed)
        self.daemon.wait()
        self.assertIn("no daemon is listening", self.batch(1, (0, 0, 0), "a.mlir"))
        self.assertEqual(self.outputs(), {"a.mlir": RESULTS[0]})

    def test_a_job_that_kills_the_daemon_fails_alone(self):
        # The others take longer than the killer, so they would die each time they ran beside it.
        self.environment["HELD_MS"] = "200"
        names = [self.write(f"held/{i}", module(i)) for i in range(2)]
        for name in ("hold", "fuse", "fused"):
            self.write(name)
        daemon = self.start_daemon("t", "--workers=3")
        process = self.start_batch(PIPELINE, "--server=unix:t", "fused", *names)
        wait_until(lambda: self.jobs("t")["running"] == 3)
        (self.folder / "fuse").unlink()
        self.assertEqual(daemon.wait(PATIENCE), -signal.SIGKILL)
        (self.folder / "hold").unlink()
        daemon = self.start_daemon("t", "--workers=3")
        self.assertIn("fused: the compiler crashed", self.finish(process, 1, (2, 0, 1)))
        self.assertIsNone(daemon.poll())
        self.assertEqual(self.outputs(), dict(zip(names, RESULTS)))

    def test_every_worker_has_a_job_and_one_waiting(self):
        self.write("hold")
        process = self.start_batch(*(self.write(f"held/{i}", module(i)) for i in range(8)))
        wait_until(lambda: self.jobs("s")["running"] == self.jobs("s")["queued"] == 2)
        (self.folder / "hold").unlink()
        self.finish(process, 0, (8, 0, 0))

    def test_more_connections_than_a_daemon_takes(self):
        self.start_daemon("t", "--workers=1", "--max-connections=3", "--max-queued-jobs=1")
        self.batch(0, (8, 0, 0), "--server=unix:t", "--connections=8",
                   *(self.write(str(i), module(i)) for i in range(8)))

    def test_it_starts_a_daemon_of_its_own(self):
        del self.environment["BUFD_SERVER"]
        self.addCleanup(lambda: subprocess.run([BUFD, "stop"], env=self.environment, check=True))
        self.batch(0, (2, 0, 0), "a.mlir", "b.mlir")

    def test_bad_command_lines(self):
        for flag, message in (("--report=x", "only for bufd-opt"), ("--stats-json=-", "a file"),
                              ("--manifets=x", "'--manifest'"), ("--connections=0", "from 1"),
                              ("-o=", "output folder"), ("--junit", "needs a value")):
            self.assertIn(message, self.batch(2, None, "a.mlir", flag))
        self.assertIn("needs files", self.batch(2, None))

    def test_status_fits_the_schema_and_has_nothing_else(self):
        def close(part):
            if isinstance(part, dict):
                for inner in part.values():
                    close(inner)
                if "properties" in part:
                    part["additionalProperties"] = False

        parts = json.loads((ROOT / "protocol/schemas/message.schema.json").read_text())["$defs"]
        close(parts)
        schema = {"$defs": parts, "$ref": "#/$defs/statusResult"}
        jsonschema.validate(status_of(self.folder / "s"), schema)
        self.batch(0, (1, 0, 0), "a.mlir")
        status = status_of(self.folder / "s")
        jsonschema.validate(status, schema)
        status["latency"]["total"]["recent"]["p50_us"] = "soon"
        self.assertRaises(jsonschema.ValidationError, jsonschema.validate, status, schema)


if __name__ == "__main__":
    unittest.main()
