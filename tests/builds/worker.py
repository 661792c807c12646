#!/usr/bin/python3
"""usage: tests/builds/worker.py BUILD

Bazel's worker protocol. A request whose input is a pipe stays running until the test feeds it.
"""
import json
import os
import socket
import subprocess
from pathlib import Path

from support import OPT, PIPELINE, InProject, main, run, wait_for


def request(source, output, **members):
    return {"arguments": [source, "-o", output], **members}


class Worker(InProject):
    def start(self):
        self.worker = self.enterContext(subprocess.Popen(
            [OPT, "-p", PIPELINE, "--persistent_worker"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0))
        self.addCleanup(self.worker.kill)

    def send(self, *requests):
        assert self.worker.stdin
        self.worker.stdin.write("".join(map(json.dumps, requests)).encode())

    def receive(self):
        assert self.worker.stdout
        return json.loads(self.worker.stdout.readline())

    def finish(self):
        self.assertEqual(self.worker.communicate()[0], b"")
        self.assertEqual(self.worker.returncode, 0)

    def answers(self, text, status=0):
        result = run(OPT, "--persistent_worker", "-p", PIPELINE, stdin=text, status=status)
        return [json.loads(line) for line in result.stdout.splitlines()], result.stderr

    def test_requests_without_an_id_run_in_turn(self):
        odd = '}"{\\'
        requests = [request("store.mlir", odd, inputs=[{"path": "}", "digest": "AA=="}], new=1),
                    request("filter.mlir", "no"), request(odd, "again", requestId=None)]
        for gap, indent in [("", None), ("\r\n", 2)]:
            answers, _ = self.answers(gap.join(json.dumps(x, indent=indent) for x in requests))
            self.assertEqual([(x["requestId"], x["exitCode"]) for x in answers],
                             [(0, 0), (0, 1), (0, 0)])
            self.assertIn("filter.mlir:2:13: error", answers[1]["output"])
            self.assert_compiled("again")
        self.assertEqual(list(self.scratch.glob("bufd-*")), [], "no daemon was started")

    def test_many_at_once_keep_their_own_messages(self):
        Path("module.json").write_text(run(OPT, "--in-process", "store.mlir", "--emit=json").stdout)
        sources = [["store.mlir", f"gone{i}", "module.json"][i % 3] for i in range(300)]
        answers, _ = self.answers("".join(json.dumps(request(source, f"out{i}", requestId=i + 1))
                                          for i, source in enumerate(sources)))
        self.assertEqual(sorted(x["requestId"] for x in answers), list(range(1, 301)))
        for answer in answers:
            i = answer["requestId"] - 1
            if i % 3 == 1:
                self.assertRegex(answer["output"], f"^[^\n]*'gone{i}'[^\n]*\n$")
            else:
                self.assertEqual((answer["exitCode"], answer["output"]), (0, ""))
                self.assert_compiled(f"out{i}")

    def test_overtaking_and_cancelling(self):
        os.mkfifo("slow")
        before = os.listdir()
        self.start()
        self.send(request("slow", "cancelled", requestId=1), {"requestId": 1, "cancel": True},
                  request("store.mlir", "quick", requestId=2))
        self.assertEqual(self.receive(), {"requestId": 2, "exitCode": 0, "output": ""})
        Path("slow").write_text(Path("store.mlir").read_text())
        self.assertEqual(self.receive(), {"requestId": 1, "wasCancelled": True})
        self.assertCountEqual(os.listdir(), before + ["quick"])

        # A late cancel gets no answer, and does not harm the next request with that id.
        self.send({"requestId": 2, "cancel": True}, request("store.mlir", "next", requestId=2))
        self.assertEqual(self.receive(), {"requestId": 2, "exitCode": 0, "output": ""})
        self.finish()

    def test_cancelling_stops_a_job_on_a_daemon(self):
        """The faulty daemon holds a job named held/* while the file "hold" exists."""
        os.mkdir("held")
        os.rename("store.mlir", "held/store.mlir")
        Path("token").write_text("0123456789abcdef" * 4)
        Path("token").chmod(0o600)
        holder = self.enterContext(socket.socket())  # It keeps the port from anyone else.
        holder.bind(("127.0.0.1", 0))
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        tcp = f"tcp:127.0.0.1:{holder.getsockname()[1]}"
        self.start()
        for address in ("unix:socket", tcp):
            log, target = Path(f"{address}.log"), [f"--server={address}", "--token-file=token"]
            log.touch()
            Path("hold").touch()
            daemon = self.enterContext(subprocess.Popen(
                [OPT.parents[1] / "tests/faulty-bufd", "serve", f"--listen={address}",
                 "--token-file=token", f"--log-file={log}"], env={**os.environ, "FOLDER": "."}))
            self.addCleanup(daemon.kill)
            status = [str(self.bufd), "status", *target]
            wait_for(lambda: subprocess.run(status, capture_output=True).returncode == 0)
            self.send({"arguments": ["held/store.mlir", "-o", "out", *target], "requestId": 1})
            wait_for(lambda: list(Path().glob("holding-*")))[0].unlink()
            self.send({"requestId": 1, "cancel": True})
            self.assertEqual(self.receive(), {"requestId": 1, "wasCancelled": True})
            run(*status)  # Once it answers, the daemon has read what came before.
            os.remove("hold")
            [line] = wait_for(lambda: [x for x in log.read_text().splitlines() if "held/" in x])
            self.assertIn("cancelled", line)
            self.assertFalse(Path("out").exists())
        self.finish()

    def test_every_path_is_in_the_sandbox_and_no_output_names_it(self):
        arguments = ["filter.mlir", "--flagfile=flags", "@pipeline.args", "-o", "out", "--explain",
                     "--depfile=d", "--stats-json=stats", "--mlir-print-debuginfo"]
        Path("flags").write_text("--dialect-file=dsp.json\n")
        alone = run(OPT, "--in-process", *arguments).stderr
        outputs = {name: Path(name).read_text() for name in ("out", "d", "stats")}
        for name in outputs:
            os.remove(name)
        os.chdir(self.scratch)
        answers, _ = self.answers(json.dumps(
            {"arguments": arguments, "requestId": 7, "sandboxDir": self.folder_name}))
        self.assertEqual(answers, [{"requestId": 7, "exitCode": 0, "output": alone}])
        self.assertEqual({x: Path(self.folder_name, x).read_text() for x in outputs}, outputs)

    def test_a_request_cannot_disturb_the_stream(self):
        for arguments, code, text in [
            (["store.mlir"], 1, "standard output"), ([], 1, "standard input"),
            (["--help"], 0, "usage"), ([3], 1, "list of strings"), ("a", 1, "list of strings"),
            (["/dev/stdin", "-o", "/dev/stdout"], 0, ""),
        ]:
            answers, _ = self.answers(json.dumps({"arguments": arguments}) * 2)
            self.assertEqual([x["exitCode"] for x in answers], [code, code])
            self.assertIn(text, answers[0]["output"])

    def test_a_broken_stream_ends_the_worker_after_its_answers(self):
        good = json.dumps(request("store.mlir", "out"))
        for text, cause in [("\x12\x0a", "requires-worker-protocol"), ('{"a": [', "ends inside"),
                            ("{,}", "JSON"), ('{"requestId": 1.5}', "whole number")]:
            answers, complaint = self.answers(good + text, status=1)
            self.assertEqual([x["exitCode"] for x in answers], [0])
            self.assertIn(cause, complaint)


main()
