#!/usr/bin/python3
"""usage: tests/builds/python_package.py BUILD

Installs the Python package with pip, and uses it away from the checkout on real daemons.
"""
import importlib
import json
import math
import multiprocessing
import os
import pickle
import pwd
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import venv
from concurrent.futures import CancelledError
from pathlib import Path

from support import BUILD, OPT, PIPELINE, ROOT, InProject, main, run, wait_for

INSTALLED = tempfile.TemporaryDirectory()
PACKAGE = ROOT / "clients/python"
FAULTY_BUFD = BUILD.resolve() / "tests/faulty-bufd"
EXAMPLES = ROOT / "docs/examples"
TOKEN = "a-token-for-this-test"
os.environ["PATH"] = f"{OPT.parent}:{os.environ['PATH']}"
for variable in ("BUFD_TOKEN", "BUFD_TOKEN_FILE", "BUFD_SERVER_USER"):
    os.environ.pop(variable, None)


def pip_install(folder, *what):
    """Makes a virtual environment, and gives its interpreter."""
    venv.create(folder, symlinks=True)
    python = Path(folder, "bin/python")
    run(sys.executable, "-m", "pip", "--isolated", "--python", python, "install", "--no-index",
        "--no-cache-dir", "--no-compile", "--disable-pip-version-check", *what)
    return python


PYTHON = pip_install(INSTALLED.name, PACKAGE)
[SITE] = Path(INSTALLED.name).glob("lib/*/site-packages")
sys.path.insert(0, str(SITE))
bufd = importlib.import_module("bufd")


def tearDownModule():
    INSTALLED.cleanup()


def module(number):
    kind = "tensor<4xf32>"
    return f"func.func @f{number}(%t: {kind}) -> {kind} {{ return %t : {kind} }}"


def locally(*arguments, **options):
    return run(OPT, "--in-process", *arguments, **options).stdout


class Installing(InProject):
    def check_example(self, python):
        """The manual's first example starts the user's own daemon."""
        Path("example.py").write_text(
            run(ROOT / "tests/code-blocks", ROOT / "docs/python.md", "python").stdout)
        shutil.copy("store.mlir", "model.mlir")
        shutil.copytree(".", "models", ignore=shutil.ignore_patterns("models", "model.mlir"))
        shown = run(python, "-I", "example.py").stdout
        self.assertIn(locally("model.mlir", "-p", PIPELINE), shown)
        self.assertIn("models/filter.mlir:2:13: error", shown)
        status = json.loads(run(self.bufd, "status", "--json").stdout)
        self.assertEqual(status["jobs"]["compiled"], 2)

    def test_from_the_checkout(self):
        self.assertEqual(Path(bufd.__file__ or "").parents[1], SITE)
        self.check_example(PYTHON)
        version = run(PYTHON, "-c", "import importlib.metadata as m; print(m.version('bufd'))")
        self.assertEqual(f"bufd-opt {version.stdout}", locally("--version"))

    def test_from_a_git_url(self):
        origin = self.scratch / "origin.git"
        git = ["git", f"--git-dir={origin}", f"--work-tree={ROOT}", "-c", "user.name=test",
               "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
        run("git", "init", "--bare", origin)
        run(*git, "add", PACKAGE, cwd=ROOT)
        run(*git, "commit", "--message=Test", cwd=ROOT)
        self.check_example(pip_install(self.scratch / "venv",
                                       f"git+{origin.as_uri()}#subdirectory=clients/python"))

    def test_editable_from_a_source_archive(self):
        run(sys.executable, "-Bc", "import sys, bufd_build; bufd_build.build_sdist(sys.argv[1])",
            self.scratch, cwd=PACKAGE)
        name = f"bufd-{bufd.__version__}"
        shutil.unpack_archive(self.scratch / f"{name}.tar.gz", self.scratch)
        python = pip_install(self.scratch / "venv", "--editable", self.scratch / name)
        self.assertEqual(run(python, "-c", "import bufd; print(bufd.__file__)").stdout,
                         f"{self.scratch / name}/bufd/__init__.py\n")

    def test_a_type_checker_sees_the_types(self):
        Path("use.py").write_text('import bufd\nbufd.Client().submit("").result().text + 1\n')
        said = run("mypy", "--strict", f"--python-executable={PYTHON}", "use.py", status=1,
                   env={**os.environ, "MYPY_CACHE_DIR": str(ROOT / BUILD / "mypy-user")}).stdout
        self.assertRegex(said, r'^use.py:2: error: .*"str" and "int".*\nFound 1 error')


class WithDaemon(InProject):
    def serve(self, *flags, path="s"):
        """A daemon that commits the faults of tests/daemon/faults/faulty_job.c."""
        daemon = self.enterContext(subprocess.Popen(
            [FAULTY_BUFD, "serve", f"--listen=unix:{path}", "--log-file=log", *flags],
            env={**os.environ, "FOLDER": "."}))
        self.addCleanup(daemon.kill)
        wait_for(lambda: self.jobs(path))
        return daemon

    def jobs(self, path="s"):
        try:
            return bufd.Client(f"unix:{path}").status()["jobs"]
        except ConnectionError:
            return None

    def client(self, address="unix:s", **settings):
        client = bufd.Client(address, **settings)
        self.addCleanup(client.close, cancel=True)
        return client

    def fails(self, kind, call, *arguments, **settings):
        with self.assertRaises(kind) as caught:
            call(*arguments, **settings)
        copy = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((type(copy), str(copy), vars(copy)),
                         (kind, str(caught.exception), vars(caught.exception)))
        return caught.exception


class Jobs(WithDaemon):
    def setUp(self):
        super().setUp()
        self.daemon = self.serve("--workers=3")
        self.compile = self.client().compile

    def test_each_kind_of_source(self):
        path = Path("store.mlir")
        expected = locally(path, "-p", PIPELINE)
        for source in (path, path.read_text(), path.read_bytes()):
            self.assertEqual(self.compile(source, PIPELINE).text, expected)
        path = EXAMPLES / "dense-layer.json"
        passes = [{"pass": "one-shot-bufferize",
                   "options": {"bufferize-function-boundaries": True}}]
        for source in (path, path.read_text(), json.loads(path.read_text())):
            self.assertEqual(self.compile(source, passes, name=str(path)).json(),
                             json.loads(locally(path, "-p", PIPELINE)))
            self.assertEqual(self.compile(source, emit="mlir").text, locally(path, "--emit=mlir"))
        self.assertRaisesRegex(TypeError, r"str\(module\)", self.compile, object())

    def test_a_large_module(self):
        source = "\n".join(map(module, range(20000))) + '\nmodule attributes {a.b = "é"} {}'
        self.assertEqual(self.compile(source, PIPELINE).text, locally("-p", PIPELINE, stdin=source))

    def test_dialects(self):
        expected = locally("filter.mlir", "--dialect-file=dsp.json", "-p", PIPELINE)
        for dialect in (Path("dsp.json"), json.loads(Path("dsp.json").read_text())):
            self.assertEqual(self.compile(Path("filter.mlir"), PIPELINE, dialects=[dialect]).text,
                             expected)

    def test_errors_have_their_places(self):
        error = self.fails(bufd.CompileError, self.compile, f"{module(1)}\n {module(1)}", name="é")
        self.assertRegex(str(error), "^é:2:2: error: .*\né:1:1: note: ")
        [said] = error.diagnostics
        self.assertEqual((said.code, said.file, said.line, said.column, said.notes[0].line),
                         ("invalid-ir", "é", 2, 2, 1))
        error = self.fails(bufd.CompileError, self.compile, {"version": 1, "ops": [{"op": 7}]})
        self.assertEqual(error.diagnostics[0].json_path, "$.ops[0].op")
        self.assertRegex(str(self.fails(bufd.CompileError, self.compile, "", "csee")),
                         "^error: .*csee")

    def test_explanations_statistics_and_logs(self):
        source = (EXAMPLES / "accelerator.mlir", PIPELINE)
        dialects = [EXAMPLES / "accelerator.json"]
        result = self.compile(*source, dialects=dialects, interactive=True, options={
            "explain": True, "stats": True, "mlir-print-ir-after-all": True})
        copies = [said for said in result.diagnostics if said.buffer.cause == "conflict"]
        self.assertIn("write", [note.role for copy in copies for note in copy.notes])
        self.assertGreater(result.stats["functions"][0]["copies"], 0)
        self.assertIn("IR Dump After", result.log)
        error = self.fails(bufd.CompileError, self.compile, *source, dialects=dialects,
                           options={"max-copies": 0})
        self.assertEqual(error.stats["functions"][0]["over_budget"], ["max-copies"])

    def test_refusals(self):
        error = self.fails(bufd.RefusedError, self.compile, "", options={"stat": True})
        self.assertEqual(error.reason, "invalid-params")
        error = self.fails(bufd.RefusedError, self.compile, "module {" * 200)
        self.assertEqual((error.reason, error.data["limit"]), ("limit", "nesting"))

    def test_many_jobs_run_at_once(self):
        Path("hold").touch()
        with bufd.Client("unix:s", connections=5) as client:
            futures = [client.submit(module(i), name="held/") for i in range(40)]
            wait_for(lambda: (self.jobs()["running"], self.jobs()["queued"]) == (3, 2))
            Path("hold").unlink()
        for number, future in enumerate(futures):
            self.assertIn(f"@f{number}(", future.result(0).text)

    def test_an_exception_stops_the_jobs(self):
        Path("hold").touch()
        with self.assertRaises(KeyError), bufd.Client("unix:s", connections=4) as client:
            futures = [client.submit("", name="held/") for _ in range(6)]
            wait_for(lambda: self.jobs()["queued"] == 1)
            raise KeyError
        for future in futures:
            self.assertRaises(CancelledError, future.result, 0)
        wait_for(lambda: self.jobs()["queued"] == 0)
        self.assertRaisesRegex(RuntimeError, "closed", client.compile, "")

    def test_a_timeout_may_be_endless(self):
        for seconds in (2e6, 1e10, math.inf):
            self.assertTrue(self.client(None).compile("", timeout=seconds).text)
            self.assertTrue(self.compile("", timeout=seconds).text)

    def test_a_forked_child_has_jobs_of_its_own(self):
        Path("hold").touch()
        client = self.client(connections=1)
        held = client.submit("", name="held/")
        wait_for(lambda: self.jobs()["running"] == 1)

        def work():
            client.submit("").result(20)
            client.close(cancel=True)

        child = multiprocessing.get_context("fork").Process(target=work)
        child.start()
        child.join()
        Path("hold").unlink()
        held.result()
        self.assertEqual((child.exitcode, self.jobs()["errors"]), (0, 0))

    def test_a_stopped_daemon_does_not_outlast_a_timeout(self):
        self.daemon.send_signal(signal.SIGSTOP)
        for source in ("", " " * (8 << 20)):
            self.fails(bufd.DeadlineError, self.compile, source, timeout=0.1)
        self.fails(bufd.DeadlineError, self.client().status, 0.1)

    def test_a_job_is_sent_again_and_says_nothing_twice(self):
        for name in ("in-output", "in-diagnostics"):
            Path("armed").touch()
            future = self.client().submit(module(1), "canonicalize{disable-patterns=a}", name=name)
            self.daemon.wait()
            self.daemon = self.serve()
            self.assertEqual(future.result().text, locally(stdin=module(1)))
            self.assertEqual([said.severity for said in future.result().diagnostics], ["warning"])
            self.daemon.terminate()  # It would isolate the next job, and so outlive it.
            self.daemon.wait()
            self.daemon = self.serve()

    def test_a_job_that_kills_the_daemon_fails_alone(self):
        # The others take longer than the killer, so they would die each time they ran beside it.
        os.environ["HELD_MS"] = "300"
        self.addCleanup(os.environ.pop, "HELD_MS")
        Path("hold").touch()
        Path("fuse").touch()
        client = self.client(connections=3)
        killer, *others = [client.submit(module(1), name=name)
                           for name in ("fused", "held/1", "held/2")]
        wait_for(lambda: self.jobs()["running"] == 3)
        Path("fuse").unlink()
        self.daemon.wait()
        Path("hold").unlink()
        self.serve()
        error = self.fails(bufd.RefusedError, killer.result)
        self.assertEqual(error.reason, "crashed")
        self.assertIn("fused", str(error))
        for future in others:
            self.assertEqual(future.result().text, locally(stdin=module(1)))


class Daemons(WithDaemon):
    def test_the_users_own_is_shared_and_started_anew(self):
        client = self.client(None, program=self.bufd, connections=8)
        for future in [client.submit(module(i)) for i in range(8)]:
            future.result()
        run(OPT, "store.mlir")
        self.assertEqual(client.status()["jobs"]["compiled"], 9)
        run(self.bufd, "stop")
        self.assertIn("@f1", client.compile(module(1)).text)
        self.assertEqual(client.status()["jobs"]["compiled"], 1)

    def test_a_full_queue_is_waited_out(self):
        self.serve("--workers=1", "--max-queued-jobs=1")
        Path("hold").touch()
        client = self.client(connections=4)
        futures = [client.submit(module(i), name="held/") for i in range(4)]
        wait_for(lambda: self.jobs()["refused"])
        Path("hold").unlink()
        for number, future in enumerate(futures):
            self.assertIn(f"@f{number}(", future.result().text)

    def test_tcp(self):
        Path("token").write_text(f"\ufeff{TOKEN}\r\n")
        self.serve("--listen=tcp:127.0.0.1:0", "--token-file=token")
        address = wait_for(lambda: re.search(r"tcp:127[\d.:]+", Path("log").read_text()))[0]
        for client in (self.client(address, token=TOKEN), self.client(address, token_file="token")):
            self.assertEqual(client.compile(module(1)).text, locally(stdin=module(1)))
            self.assertEqual(client.hello()["version"], bufd.__version__)
        for variable, value in (("BUFD_TOKEN", TOKEN), ("BUFD_TOKEN_FILE", "token")):
            run(PYTHON, "-c", "import bufd; bufd.Client().compile('')",
                env={**os.environ, "BUFD_SERVER": address, variable: value})
        self.assertEqual(self.jobs()["compiled"], 4)
        wrong = self.client(address, token=TOKEN.upper())
        self.assertEqual(self.fails(bufd.RefusedError, wrong.compile, "").reason, "denied")
        self.assertRaisesRegex(ValueError, "needs a token", bufd.Client, address)

    def test_a_long_path_and_another_working_folder(self):
        folder = Path("x" * 120)
        folder.mkdir()
        self.serve(path=folder / "s")
        client = self.client(f"unix:{folder}/s")
        os.chdir(folder)
        self.assertIn("@f1", client.compile(module(1)).text)
        os.chdir(gone := tempfile.mkdtemp(dir=self.scratch))
        os.rmdir(gone)
        self.client("tcp:localhost:1", token=TOKEN)  # It needs no folder, and connects only later.

    def test_mistakes_name_their_cause(self):
        for client, cause in [(self.client("unix:nothing"), "unix:nothing"),
                              (self.client(None, program="./nothing"), "install bufd")]:
            self.assertIn(cause, str(self.fails(bufd.UnavailableError, client.compile, "")))
        for address in ("s", "unix:", "tcp:host", "tcp:::1:80", "tcp:host:65536"):
            self.assertRaisesRegex(ValueError, "not an address", bufd.Client, address)
        (self.scratch / f"bufd-{os.geteuid()}").mkdir(0o755)
        self.assertIn("0700", str(self.fails(bufd.UnavailableError, self.client(None).compile, "")))
        (self.scratch / f"bufd-{os.geteuid()}").rmdir()

    def answer_once(self, listener, reply):
        def answer():
            with listener.accept()[0] as peer:
                peer.recv(4096)
                peer.sendall(reply)

        thread = threading.Thread(target=answer)
        thread.start()
        self.addCleanup(thread.join)

    def test_a_peer_of_another_release_or_protocol(self):
        listener = self.enterContext(socket.create_server("s", family=socket.AF_UNIX))
        self.answer_once(listener, b'{"method":"new","params":{"bytes":2}}\n{\n'
                         b'{"method":"diagnostic","params":{"severity":"remark","code":"new",'
                         b'"message":"m","new":1}}\n{"id":1,"result":{"ok":true}}\n')
        self.assertEqual(self.client().compile("").diagnostics,
                         (bufd.Diagnostic("remark", "new", "m"),))
        self.answer_once(listener, b"HTTP/1.1 400 Bad Request\r\n")
        self.assertIn("protocol", str(self.fails(bufd.Error, self.client().compile, "")))

    def test_a_daemon_of_another_user_gets_nothing(self):
        if os.geteuid() != 0:
            self.skipTest("only root can listen as another user")
        other = pwd.getpwuid(1)
        listener = self.enterContext(socket.socket(socket.AF_UNIX))
        listener.bind("s")
        os.seteuid(other.pw_uid)
        try:
            listener.listen()
        finally:
            os.seteuid(0)
        self.assertIn("BUFD_SERVER_USER=1", str(self.fails(bufd.Error, self.client().status)))
        with listener.accept()[0] as peer:
            self.assertEqual(peer.recv(1), b"")
        os.environ["BUFD_SERVER_USER"] = other.pw_name
        self.addCleanup(os.environ.pop, "BUFD_SERVER_USER")
        self.answer_once(listener, b'{"id":1,"result":{"workers":1}}\n')
        self.assertEqual(self.client().status(), {"workers": 1})


main()
