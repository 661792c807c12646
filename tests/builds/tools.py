#!/usr/bin/python3
"""usage: tests/builds/tools.py BUILD

Builds the example project with Make, Ninja, CMake and Bazel, against an installed bufd.
$BAZEL may name a Bazel of version 7 or later, which takes the rule as a module.
"""
import json
import os
import re
import tempfile
import time
from pathlib import Path

from support import BUILD, MLIR_OPT, PIPELINE, InProject, main, replace, run, script

INSTALLED = tempfile.TemporaryDirectory()
PREFIX = Path(INSTALLED.name, "my tools")


def setUpModule():
    run("make", "install", f"BUILD={BUILD}", f"PREFIX={PREFIX}")
    os.environ["PATH"] = f"{PREFIX}/bin:{os.environ['PATH']}"


def tearDownModule():
    INSTALLED.cleanup()


def let_the_clock_tick():
    """So that what is written next is newer than all that is there."""
    Path("clock").touch()
    start = Path("clock").stat().st_mtime_ns
    while Path("clock").stat().st_mtime_ns == start:
        time.sleep(0.002)
        Path("clock").touch()


def stand_in_for_the_registry(folder, user_root):
    """Gives its flag. Bazel's own modules are empty there, since the rule uses none of them."""
    [tools] = user_root.glob("install/*/embedded_tools/MODULE.bazel")
    wanted = re.findall(r'bazel_dep\(name = "(.*?)", version = "(.*?)"', tools.read_text())
    for name, version in {*wanted, ("platforms", "0.0.7")}:  # Bazel 7 asks for that one as well.
        module = folder / "modules" / name / version
        module.mkdir(parents=True)
        (module / "MODULE.bazel").write_text(f'module(name = "{name}", version = "{version}")')
        (module / "source.json").write_text(json.dumps({"type": "local_path", "path": str(module)}))
    (folder / "bazel_registry.json").write_text("{}")
    return f"--registry={folder.as_uri()}"


class Tools(InProject):
    def check_rebuilds(self, build, folder, pipeline_file, store="store.mlir", dialect="dsp.json"):
        """`build` is told whether it should succeed."""
        outputs = [Path(folder[0], store), Path(folder[1], "filter.mlir")]

        def stamps():
            return [path.exists() and path.stat().st_mtime_ns for path in outputs]

        def rebuilt():
            before = stamps()
            build(True)
            let_the_clock_tick()
            for path in outputs:
                self.assert_compiled(path)
            return [old != new for old, new in zip(before, stamps())]

        self.assertEqual(rebuilt(), [True, True])
        self.assertEqual(rebuilt(), [False, False])
        replace(store, "@store", "@renamed")
        self.assertEqual(rebuilt(), [True, False])
        self.assertIn("@renamed", outputs[0].read_text())
        replace(dialect, "smooth_in_place", "smooth_here")
        self.assertEqual(rebuilt(), [False, True])
        self.assertIn("dsp.smooth_here", outputs[1].read_text())
        replace(pipeline_file, "allow-unknown-ops=false",
                "function-boundary-type-conversion=identity-layout-map")
        self.assertEqual(rebuilt(), [True, True])
        self.assertNotIn("strided", outputs[0].read_text())
        replace(store, "return %stored", "return %oops")
        result = build(False)
        self.assertIn(f"{store}:3:10: error", result.stdout + result.stderr)
        replace(store, "return %oops", "return  %stored")
        self.assertEqual(rebuilt(), [True, False])
        self.assertEqual(rebuilt(), [False, False])

    def check_odd_names(self, build, folder, pipeline_file, rules, store, dialect):
        """`store` and `dialect` are the new names, as `rules` must spell them."""
        os.rename("store.mlir", "my store.mlir")
        os.rename("dsp.json", "my dsp #1 $.json")
        replace(rules, "store.mlir", store)
        replace(rules, "dsp.json", dialect)
        self.check_rebuilds(build, [folder] * 2, pipeline_file, "my store.mlir", "my dsp #1 $.json")

        # The old depfile names a file that is gone.
        os.rename("my dsp #1 $.json", "dsp.json")
        replace(rules, dialect, "dsp.json")
        build(True)

    def test_make(self):
        self.check_odd_names(lambda good: run("make", status=0 if good else 2), "out",
                             "pipeline.args", "Makefile", r"my\ store.mlir",
                             r"'my dsp \#1 $$.json'")

    def test_ninja(self):
        self.check_odd_names(lambda good: run("ninja", status=0 if good else 1), "out",
                             "build.ninja", "build.ninja", "my$ store.mlir", "'my dsp #1 $$.json'")

    def check_cmake(self, generator, failure):
        def build(good):
            return run("cmake", "--build", "my build", status=0 if good else failure)

        os.rename("store.mlir", "my store.mlir")
        os.rename("dsp.json", "my dsp.json")
        replace("CMakeLists.txt", "store.mlir", '"my store.mlir"')
        # As an option, so that only the depfile tells of it.
        if generator == "Ninja":
            replace("CMakeLists.txt", "DIALECTS dsp.json",
                    'OPTIONS "--dialect-file=${CMAKE_SOURCE_DIR}/my dsp.json"')
            replace("CMakeLists.txt", "boundaries allow", "boundaries\n  allow")
        else:
            replace("CMakeLists.txt", "dsp.json", '"my dsp.json"')
            replace("CMakeLists.txt", 'PIPELINE "${PASSES}"',
                    'OPTIONS "@${CMAKE_SOURCE_DIR}/pipeline.args"')
        run("cmake", "-G", generator, "-B", "my build", f"-DCMAKE_PREFIX_PATH={PREFIX}")
        self.check_rebuilds(build, ["my build/out"] * 2,
                            "CMakeLists.txt" if generator == "Ninja" else "pipeline.args",
                            "my store.mlir", "my dsp.json")

    def test_cmake_with_make(self):
        self.check_cmake("Unix Makefiles", 2)

    def test_cmake_with_ninja(self):
        self.check_cmake("Ninja", 1)

    def test_cmake_with_colons_in_paths(self):
        os.chdir(Path.cwd().rename(self.scratch / "v1:2"))
        os.rename("store.mlir", "s:t.mlir")
        os.rename("dsp.json", "d: p.json")
        replace("CMakeLists.txt", "store.mlir", "s:t.mlir")
        replace("CMakeLists.txt", "DIALECTS dsp.json",
                'OPTIONS "--dialect-file=${CMAKE_SOURCE_DIR}/d: p.json"')
        run("cmake", "-G", "Ninja", "-B", "b", f"-DCMAKE_PREFIX_PATH={PREFIX}")
        self.check_rebuilds(lambda good: run("cmake", "--build", "b", status=0 if good else 1),
                            ["b/out"] * 2, "CMakeLists.txt", "s:t.mlir", "d: p.json")

    def test_cmake_chains_targets(self):
        Path("more").mkdir()
        os.rename("store.mlir", "more/store.mlir")
        replace("CMakeLists.txt", "plain SOURCES store.mlir",
                "first SOURCES more/store.mlir OUTPUTS made EXCLUDE_FROM_ALL)\n"
                "bufd_compile(second SOURCES ${made}")
        replace("CMakeLists.txt", "bufd_compile(signal", "bufd_compile(signal EXCLUDE_FROM_ALL")
        run("cmake", "-B", "b", f"-DCMAKE_PREFIX_PATH={PREFIX}")
        run("cmake", "--build", "b")
        self.assertEqual(sorted(map(str, Path("b").rglob("*.mlir"))),
                         ["b/first.out/more/store.mlir", "b/out/store.mlir"])
        self.assert_compiled("b/out/store.mlir")

    def check_fallback(self, build, output):
        """The pipeline of `output` ends in a pass of the tool, whose script changes."""
        script("tool", f'exec {MLIR_OPT} "$@"')
        build()
        self.assertIn("llvm.func", Path(output).read_text())
        self.assertNotIn("loc(", Path(output).read_text())
        let_the_clock_tick()
        script("tool", f'exec {MLIR_OPT} "$@" --mlir-print-debuginfo')
        build()
        self.assertIn("loc(", Path(output).read_text())

    def test_cmake_with_a_fallback(self):
        with Path("CMakeLists.txt").open("a") as file:
            file.write('add_executable(imported IMPORTED)\nset_target_properties(imported '
                       'PROPERTIES IMPORTED_LOCATION "${CMAKE_SOURCE_DIR}/tool")\n')
            for name, tool in [("by_path", "./tool"), ("by_target", "imported")]:
                file.write(f"bufd_compile({name} SOURCES store.mlir FALLBACK {tool}\n"
                           '             PIPELINE "${PASSES},convert-func-to-llvm")\n')
        run("cmake", "-G", "Ninja", "-B", "b", f"-DCMAKE_PREFIX_PATH={PREFIX}")
        for name in ("by_path", "by_target"):
            self.check_fallback(lambda: run("cmake", "--build", "b"), f"b/{name}.out/store.mlir")

    def test_cmake_refuses_mistakes(self):
        for old, new, cause in [("bufd 0.1", "bufd 9", "version"),
                                ("plain SOURCES", "plain SORCES", "does not take"),
                                ("store.mlir", "store.mlir ../store.mlir", "output of two")]:
            replace("CMakeLists.txt", old, new)
            result = run("cmake", "-B", "b", f"-DCMAKE_PREFIX_PATH={PREFIX}", status=1)
            self.assertIn(cause, " ".join(result.stderr.split()))
            replace("CMakeLists.txt", new, old)

    def test_the_example_asks_for_the_installed_bazel_module(self):
        def calls(path):
            found: dict = {}
            exec(Path(path).read_text(), {
                name: lambda called=name, **given: found.update({called: given})
                for name in ("module", "bazel_dep", "local_path_override")})
            return found

        asked = calls("MODULE.bazel")
        folder = asked["local_path_override"]["path"].replace("/usr/local", str(PREFIX))
        module = {"name": asked["local_path_override"]["module_name"],
                  "version": run("bufd-opt", "--version").stdout.split()[1]}
        self.assertEqual(calls(f"{folder}/MODULE.bazel"), {"module": module})
        self.assertEqual(asked["bazel_dep"], module)

    def test_bazel(self):
        os.chdir(Path.cwd().rename(self.scratch / "project"))  # Bazel 4 takes no spaces there.
        is_module = "BAZEL" in os.environ
        replace("MODULE.bazel" if is_module else "WORKSPACE", "/usr/local", str(PREFIX))
        bazel = [os.environ.get("BAZEL", "bazel"), "--nohome_rc", "--max_idle_secs=60",
                 "--host_jvm_args=-XX:TieredStopAtLevel=1",  # It costs less to start.
                 f"--output_user_root={self.scratch}/bazel"]
        self.addCleanup(run, *bazel, "shutdown")
        flags = ["--experimental_repository_disable_download", "--worker_verbose",
                 "--experimental_worker_multiplex", "--strategy=BufdCompile=worker"]
        if is_module:
            Path("WORKSPACE").unlink()
            run(*bazel, "version", cwd=self.scratch)  # It unpacks itself.
            registry = stand_in_for_the_registry(self.scratch / "registry", self.scratch / "bazel")
            Path("here").mkdir()
            Path("here/BUILD").write_text('platform(name = "here")')
            flags += [registry, "--host_platform=//here", "--platforms=//here"]
        else:
            flags.append("--experimental_worker_allow_json_protocol")
        log = []

        def build(good, *more):
            result = run(*bazel, "build", "//:all", *flags, *more, status=0 if good else 1)
            log.append(result.stderr)
            return result

        self.check_rebuilds(build, ["bazel-bin/plain", "bazel-bin/signal"], "BUILD.bazel")
        self.assertIn("2 worker", log[0])
        self.assertRegex(log[0], "Created new.* multiplex-worker")

        # The same actions, one request at a time and then each in a process of its own.
        outputs = sorted(Path("bazel-bin").glob("*/*.mlir"))
        expected = [path.read_text() for path in outputs]
        ways = [("--noexperimental_worker_multiplex", "2 worker")]
        if not is_module:  # The process-wrapper of conda-forge's builds cannot find its libraries.
            ways.append(("--strategy=BufdCompile=local", "2 local"))
        for flag, how in ways:
            for path in outputs:
                path.unlink()
            self.assertIn(how, build(True, flag).stderr)
            self.assertEqual([path.read_text() for path in outputs], expected)

        with Path("BUILD.bazel").open("a") as file:
            file.write('bufd_compile(name = "lowered", srcs = ["store.mlir"], fallback = "tool",\n'
                       f'             pipeline = "{PIPELINE},convert-func-to-llvm")\n')
        self.check_fallback(lambda: build(True), "bazel-bin/lowered/store.mlir")


main()
