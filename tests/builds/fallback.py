#!/usr/bin/python3
"""usage: tests/builds/fallback.py BUILD

--fallback, with the real mlir-opt behind a script that notes each run, and with tools that fail.
"""
import json
import os
import signal
import subprocess
from pathlib import Path

from support import MLIR_OPT, OPT, InProject, main, run, script, wait_for

BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
TO_LLVM = ["--convert-linalg-to-loops", "--convert-scf-to-cf", "--expand-strided-metadata",
           "--convert-to-llvm", "--reconcile-unrealized-casts"]
CONFLICT = """\
func.func @f(%t: tensor<4xf32>, %x: f32, %i: index) -> (f32, f32) {
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  %a = tensor.extract %t[%i] : tensor<4xf32>
  %b = tensor.extract %u[%i] : tensor<4xf32>
  return %a, %b : f32, f32
}
"""
TOSA = """\
func.func @main() {
  %a = arith.constant dense<[1.0, -2.0]> : tensor<2xf32>
  %b = tosa.abs %a : (tensor<2xf32>) -> tensor<2xf32>
  %shape = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c = tosa.reshape %b, %shape : (tensor<2xf32>, !tosa.shape<2>) -> tensor<2x1xf32>
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %x = tensor.extract %c[%1, %0] : tensor<2x1xf32>
  vector.print %x : f32
  return
}
"""
# Only mlir-opt knows how to bufferize this op.
ASSUMING = """\
func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  %true = shape.const_witness true
  %r = shape.assuming %true -> tensor<4xf32> {
    shape.assuming_yield %t : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
"""
IRDL = """\
irdl.dialect @my {
  irdl.operation @make {
    %any = irdl.any
    irdl.results(made: %any)
  }
}
"""
STRICT = ["--tosa-attach-target=profiles=pro_int", "--tosa-validate=strict-op-spec-alignment"]
HANGS = "sleep 1000 & echo $! >child; mv child sleeper; wait"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class WithTool(InProject):
    mode = ["--in-process"]

    def setUp(self):
        super().setUp()
        script("tool", f'echo "$@" >>runs\nexec {MLIR_OPT} "$@"')
        for name, text in [("conflict", CONFLICT), ("tosa", TOSA), ("assuming", ASSUMING)]:
            Path(f"{name}.mlir").write_text(text)

    def opt(self, *arguments, **options):
        Path("runs").write_text("")
        return run(OPT, *self.mode, "--fallback=./tool", *arguments, **options)

    def runs(self):
        return Path("runs").read_text().splitlines()

    def stages(self, *arguments, **options):
        said = self.opt("--dump-pass-pipeline", *arguments, **options).stderr
        return [line for line in said.splitlines() if line.startswith(("bufd: ", "./tool: "))]

    def assert_as_mlir_opt(self, *arguments, **options):
        ours = self.opt(*arguments, **options)
        self.assertEqual(ours.stdout, run(MLIR_OPT, *arguments, **options).stdout)
        return ours


class Stages(WithTool):
    def test_no_run_if_bufd_can_do_everything(self):
        flags = ["conflict.mlir", "--canonicalize", BUFFERIZE, "--cse", "--explain", "--stats"]
        ours, alone = self.opt(*flags), run(OPT, *self.mode, *flags)
        self.assertEqual((ours.stdout, ours.stderr, self.runs()), (alone.stdout, alone.stderr, []))

    def test_from_tosa_to_a_program_that_runs(self):
        passes = ("builtin.module(func.func(tosa-to-linalg,tosa-to-tensor),"
                  "one-shot-bufferize{bufferize-function-boundaries},buffer-deallocation-pipeline,"
                  f"{','.join(flag[2:] for flag in TO_LLVM)})")
        lowered = self.opt("tosa.mlir", f"--pass-pipeline={passes}").stdout
        self.assertEqual(len(self.runs()), 2)
        self.assertNotIn("bufferize", " ".join(self.runs()))
        folder = Path(MLIR_OPT).parent
        library = next(folder.parent.glob("lib/libmlir_c_runner_utils.so*"))
        printed = run(folder / "mlir-runner", "--entry-point-result=void",
                      f"--shared-libs={library}", stdin=lowered).stdout
        self.assertEqual(printed, "2\n")

    def test_tidying_goes_to_the_tool_only_beside_its_passes(self):
        self.assertEqual(
            self.stages("conflict.mlir", "--cse", "--inline", "--canonicalize", BUFFERIZE, "--cse",
                        "--buffer-deallocation-pipeline", "--convert-bufferization-to-memref",
                        "--cse", "--lower-affine", "--expand-realloc", "--convert-scf-to-cf"),
            ["./tool: cse,inline,canonicalize",
             "bufd: one-shot-bufferize{bufferize-function-boundaries},cse,"
             "buffer-deallocation-pipeline,convert-bufferization-to-memref",
             "./tool: cse,lower-affine,expand-realloc,convert-scf-to-cf"])

    def test_nests_and_options_are_kept(self):
        inline = 'inline{default-pipeline="canonicalize{top-down=false}" max-iterations=2}'
        self.assertEqual(
            self.stages("conflict.mlir", "-p", f"builtin.module({inline}, func.func(sccp,"
                        "buffer-hoisting, mem2reg, sroa), any(sccp), gpu.module(gpu.func(sccp)))"),
            [f"./tool: {inline},func.func(sccp)", "bufd: func.func(buffer-hoisting)",
             "./tool: func.func(mem2reg,sroa),any(sccp),gpu.module(gpu.func(sccp))"])

    def test_the_variable_names_the_tool_and_an_empty_flag_none(self):
        environment = {**os.environ, "BUFD_FALLBACK": "mlir-opt",
                       "PATH": f"{Path(MLIR_OPT).parent}:{os.environ['PATH']}"}
        command = [OPT, *self.mode, "tosa.mlir"]
        self.assertIn("tosa.abs %", run(*command, env=environment).stdout)
        self.assertIn("--fallback", run(*command, "--fallback=", env=environment, status=1).stderr)

    def test_the_tool_reads_and_prints_other_dialects(self):
        self.assert_as_mlir_opt("tosa.mlir", "--cse")
        self.assertEqual(len(self.runs()), 1)
        self.assertIn("tosa.abs %", self.opt("tosa.mlir", "--plan-buffers").stdout)
        self.assertEqual(self.stages("tosa.mlir", "--plan-buffers", "--mlir-print-op-generic"),
                         ["./tool: (reads)", "bufd: plan-buffers"])

    def test_bytecode_in_and_out(self):
        run(MLIR_OPT, "conflict.mlir", "--emit-bytecode", "-o", "in.mlirbc")
        said = self.opt("in.mlirbc", BUFFERIZE, "--explain", "--emit-bytecode", "-o", "out").stderr
        self.assertIn("conflict.mlir:2:8: remark: copies", said)
        self.assertEqual(Path("out").read_bytes()[:4], b"ML\xefR")
        self.assertEqual(run(MLIR_OPT, "out").stdout, self.opt("conflict.mlir", BUFFERIZE).stdout)
        self.assertIn("--fallback", run(OPT, *self.mode, "in.mlirbc", status=1).stderr)

    def test_json_in_and_out(self):
        self.opt("tosa.mlir", "--inline", "--emit=json", "-o", "module.json")
        again = self.opt("module.json", "--cse", "--sccp").stdout
        self.assertEqual(json.loads(again)["version"], 1)
        self.assertIn("tosa.abs %", self.opt("module.json", "--sccp", "--emit=mlir").stdout)

    def test_described_syntax_is_read_by_bufd(self):
        lowered = self.opt("filter.mlir", "--dialect-file=dsp.json", "--sccp", BUFFERIZE,
                           "--lower-affine").stdout
        self.assertIn('"dsp.smooth_in_place"', lowered)

    def test_printing_flags_shape_only_the_result(self):
        flags = ["--mlir-elide-elementsattrs-if-larger=1", "--mlir-print-local-scope"]
        self.assert_as_mlir_opt("conflict.mlir", "--mlir-print-unique-ssa-ids")
        result = self.opt("tosa.mlir", "--tosa-to-arith", "--buffer-hoisting", "--canonicalize",
                          "--sccp", "--mlir-print-ir-after-all", *flags)
        self.assertIn("__elided__", result.stdout)
        self.assertEqual(result.stderr.count("IR Dump After"), 4)
        self.assertNotIn('"func.func"', result.stderr)
        self.assertNotIn("-2.0", result.stderr)
        self.assertEqual([flags[0] in line for line in self.runs()], [True, False, True])

    def test_options_of_the_tool_reach_each_run(self):
        self.opt("--inline", "--mlir-diagnostic-verbosity-level", "errors", "conflict.mlir",
                 BUFFERIZE, "--verify-roundtrip", "--lower-affine")
        self.assertEqual(self.runs()[0], "--help-hidden")
        for line in self.runs()[1:]:
            self.assertIn("-level=errors --verify-roundtrip", line)
        self.assertEqual(len(self.runs()), 3)

    def test_the_tool_runs_what_bufd_cannot_bufferize(self):
        for options in ("", " allow-unknown-ops"):
            said = self.assert_as_mlir_opt("assuming.mlir", BUFFERIZE + options).stderr
            self.assertRegex(said, r"assuming.mlir:\d+:\d+: remark: ./tool runs one-shot-bufferize "
                                   r".*'shape.assuming.*--dialect-file")

    def test_the_tool_runs_the_very_pass_that_bufd_fails_at(self):
        quantized = "func.func private @f(tensor<4x!quant.uniform<i8:f32, 2.0>>)"
        self.assertEqual(
            self.stages("--one-shot-bufferize", "--buffer-hoisting", BUFFERIZE, stdin=quantized),
            ["bufd: one-shot-bufferize,buffer-hoisting",
             "./tool: one-shot-bufferize{bufferize-function-boundaries}"])

    def test_a_conflict_is_not_left_to_the_tool(self):
        text = CONFLICT.replace("tensor.insert %x into %t[%i] : tensor<4xf32>",
                                "bufferization.materialize_in_destination %s in %t"
                                " : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>")
        said = self.opt(BUFFERIZE, stdin=text.replace("%x: f32", "%s: tensor<4xf32>"), status=1)
        self.assertIn("must write its destination in place", said.stderr)
        self.assertEqual(self.runs(), [])

    def test_the_tool_takes_what_is_nested_too_deeply(self):
        deep = "func.func @f() {" + "scf.execute_region {" * 200 + "scf.yield }" * 200 + "return }"
        said = self.assert_as_mlir_opt("--buffer-hoisting", stdin=deep).stderr
        self.assertNotIn("error", said)
        self.assertIn("nesting is deeper", self.opt("--plan-buffers", stdin=deep, status=1).stderr)

    def test_any_reaches_the_functions_and_modules_of_the_tool(self):
        text = ("gpu.module @k { func.func @f() { %m = memref.alloc() : memref<4xf32>\n return } }"
                "llvm.func @g() { %m = memref.alloc() : memref<4xf32>\n"
                "%c = bufferization.clone %m : memref<4xf32> to memref<4xf32>\n llvm.return }")
        result = self.opt("-p", "any(any(promote-buffers-to-stack),convert-bufferization-to-memref)"
                          ",func.func(buffer-hoisting)", stdin=text).stdout
        self.assertIn("memref.alloca", result)
        self.assertNotIn("clone", result)

    def test_a_pass_inside_another_is_dumped(self):
        said = self.opt("conflict.mlir", "--inline", "--plan-buffers",
                        "--mlir-print-ir-after=canonicalize,plan-buffers").stderr
        self.assertRegex(said, "(?s)After Canonicalizer.*After plan-buffers")

    def test_a_job_that_cannot_be_cut_runs_once(self):
        self.opt("conflict.mlir", "-p", "builtin.module(sccp,func.func(buffer-hoisting),inline)",
                 "--mlir-generate-reproducer=again", "--stats", "--mlir-print-value-users")
        self.assertRegex(Path("again").read_text(), "sccp.*buffer-hoisting.*inline")
        self.assertEqual(["--pass-pipeline" in line for line in self.runs()], [True, False])

    def test_a_switch_that_is_off_needs_no_run(self):
        self.opt("conflict.mlir", BUFFERIZE, "--emit-bytecode=false", "--no-implicit-module=0")
        self.assertEqual(self.runs(), [])

    def test_transform_libraries_are_in_the_depfile(self):
        for name in "abc":
            Path(f"{name}.mlir").write_text("module attributes {transform.with_named_sequence} {}")
        preload = "transform-preload-library{transform-library-paths=%s}"
        self.opt("conflict.mlir", "-o", "out", "--depfile=d", "-p",
                 f"{preload % 'a.mlir,b.mlir'},{preload % '{c.mlir}'}")
        self.assertIn("./tool a.mlir b.mlir c.mlir\n", Path("d").read_text())

    def test_the_tool_deallocates_where_an_unknown_op_may_allocate(self):
        Path("my.irdl").write_text(IRDL)
        made = 'func.func @f() { %b = "my.make"() : () -> memref<4xf32>\n return }'
        flags = ["--irdl-file=my.irdl", "--ownership-based-buffer-deallocation"]
        said = self.assert_as_mlir_opt(*flags, stdin=made, status=1).stderr
        self.assertRegex(said, "(?s)'my.make' may allocate.*error: ops with unknown memory")

    def test_the_tool_gets_options_that_bufd_lacks(self):
        said = self.opt("conflict.mlir", "--one-shot-bufferize=newer", status=1).stderr
        self.assertIn("./tool runs one-shot-bufferize in place of bufd: unknown option", said)
        self.assertIn("unknown option 'newer'",
                      self.opt("conflict.mlir", "--plan-buffers=newer", status=1).stderr)
        self.assertEqual(self.runs(), [])

    def test_fusing_after_planning_is_refused(self):
        loops = ["conflict.mlir", BUFFERIZE, "--convert-linalg-to-affine-loops"]
        said = self.opt(*loops, "--plan-buffers", "--cse", "--affine-loop-fusion", status=1).stderr
        self.assertIn("run 'plan-buffers' after it", said)
        self.opt(*loops, "--affine-loop-fusion", "--plan-buffers")
        self.opt("conflict.mlir", "--outline-and-bufferize", "--affine-loop-fusion", status=1)

    def test_the_tool_can_take_a_part_of_a_pass(self):
        stages = self.stages("assuming.mlir", "--outline-and-bufferize")
        self.assertRegex("\n".join(stages), "(?s)tool: one-shot-bufferize.*bufd: plan.*kernels")

    def test_explanations_and_budgets_are_of_the_buffers(self):
        flags = ["conflict.mlir", "--inline", BUFFERIZE, "--lower-affine", "--buffer-hoisting",
                 *TO_LLVM]
        said = self.opt(*flags, "--explain").stderr
        self.assertRegex(said, r"conflict.mlir:2:8: remark: copies.*\[conflict\]\n  %u = tensor")
        self.assertEqual(said.count("remark: copies"), 1)
        self.opt(*flags, "--max-copies=1")
        self.opt(*flags, "--max-copies=0", status=1)

    def test_places_are_in_the_users_file_however_it_comes(self):
        bad = TOSA.replace("tosa.abs", "tosa.logical_not")
        name = "it's a \"file\" $HOME.mlir"
        for path, start, newline in [(name, "", "\n"), ("-dash", "", "\n"),
                                     (name, "\ufeff", "\r\n")]:
            Path(path).write_text(start + bad, newline=newline, encoding="utf-8")
            self.assertIn(f"{path}:3:8: error: 'tosa.logi", self.opt("--", path, status=1).stderr)
            Path(path).write_text(start + CONFLICT, newline=newline, encoding="utf-8")
            said = self.opt("--inline", BUFFERIZE, "--explain", "--", path).stderr
            self.assertIn(f"{path}:2:8: remark: copies", said)
        said = self.opt("--buffer-hoisting", *STRICT, stdin=TOSA, status=1).stderr
        self.assertRegex(said, r"<stdin>:3:8: error: .*\n  %b = tosa.abs %a")

    def test_diagnostics_of_the_tool_come_as_json(self):
        said = self.opt("tosa.mlir", *STRICT, "--diagnostics-format=json", status=1).stderr
        first = json.loads(said.splitlines()[0])
        self.assertEqual([first[key] for key in ("severity", "code", "file", "line")],
                         ["error", "fallback", "tosa.mlir", 3])
        self.assertIn("see current operation", first["notes"][0]["message"])

    def test_parts_stay_apart(self):
        good = "func.func @f() { return }\n"
        text = "// cut\n".join([good, "func.func @g() { return %x : i32 }\n", good, TOSA])
        flags = ["--split-input-file=// cut", "--output-split-marker=// next", "--sccp",
                 "--buffer-hoisting", "--inline"]
        said = self.assert_as_mlir_opt(*flags, stdin=text, status=1).stderr
        self.assertIn("<stdin>:3:25: error", said)

    def test_expectations_are_met_by_either(self):
        text = ("// expected-error @below {{undeclared SSA value}}\n"
                "func.func @g() { return %x : i32 }\n// -----\n"
                + CONFLICT.replace("  %u", "  // expected-remark @+1 {{[conflict]}}\n  %u", 1))
        flags = ["--split-input-file", "--sccp", BUFFERIZE, "--explain", "--lower-affine"]
        result = self.opt(*flags, "--verify-diagnostics=only-expected", stdin=text)
        self.assertIn("memref.copy", result.stdout)
        self.assertIn("unexpected note: the write is here",
                      self.opt(*flags, "--verify-diagnostics", stdin=text, status=1).stderr)
        self.assertIn("was not produced",
                      self.opt("--split-input-file", "--verify-diagnostics", stdin=text,
                               status=1).stderr)

    def test_what_passes_print_stays_out_of_the_module(self):
        text = ('module attributes {transform.with_named_sequence} {\n'
                'transform.named_sequence @__transform_main(%root: !transform.any_op) {\n'
                'transform.print {name = "marker", skip_regions}\ntransform.yield } }')
        flags = ["--transform-interpreter", "--plan-buffers"]
        self.assertIn("IR printer: marker", self.opt(*flags, stdin=text).stdout)
        self.assertIn("IR printer: marker", self.opt(*flags, "-o", "out", stdin=text).stderr)
        run(MLIR_OPT, "out")

    def test_lists(self):
        self.assertRegex(self.opt("--list-passes").stdout, "(?s)--plan-buffers.*--lower-affine")
        self.assertIn(",tosa,", self.opt("--show-dialects").stdout)

    def test_a_tool_and_its_files_are_in_the_depfile(self):
        Path("my.irdl").write_text(IRDL)
        script("it's my tool", f'exec {MLIR_OPT} "$@"')
        self.opt("tosa.mlir", "--fallback=./it's my tool", "--irdl-file", "my.irdl", "-o", "out",
                 "--depfile=d")
        self.assertEqual(Path("d").read_text().splitlines()[0],
                         "out: tosa.mlir ./it's\\ my\\ tool my.irdl")


class StagesOnADaemon(Stages):
    mode = []


class Failures(WithTool):
    command = ["conflict.mlir", BUFFERIZE, "--lower-affine", "-o", "out"]

    def setUp(self):
        super().setUp()
        Path("out").write_text("old")

    def tearDown(self):
        self.assertEqual(Path("out").read_text(), "old")
        self.assertEqual(list(Path().glob(".bufd-*")), [])

    def assert_sleeper_ends(self):
        wait_for(lambda: not is_running(Path("sleeper").read_text().strip()))

    def test_each_failure_has_its_message(self):
        for body, cause in [("echo last words >&2; kill -SEGV $$", "(?s)last words.*by signal 11"),
                            ("echo no >&2; exit 3", "(?s)no\n.*exit status 3"),
                            ("true", "wrote no module")]:
            script("tool", body)
            self.assertRegex(self.opt(*self.command, status=1).stderr, cause)
        Path("tool").write_text("touch ran")
        self.assertIn("Exec format error", self.opt(*self.command, status=1).stderr)
        self.assertFalse(Path("ran").exists())
        Path("tool").chmod(0o644)
        self.assertIn("Permission denied", self.opt(*self.command, status=1).stderr)
        for tool, cause in [("./none", "No such file"), ("none; true", "not in $PATH")]:
            self.assertIn(cause, self.opt(*self.command, f"--fallback={tool}", status=1).stderr)

    def test_a_tool_that_is_bufd_opt_does_not_call_itself(self):
        result = run(OPT, *self.command, env={**os.environ, "BUFD_FALLBACK": str(OPT)}, status=1)
        self.assertIn("is a pass of MLIR that bufd lacks", result.stderr)

    def test_a_file_that_is_no_text_is_named_so(self):
        Path("conflict.mlir").write_text(CONFLICT, encoding="utf-16")
        self.assertIn("UTF-16", self.opt("--inline", *self.command, status=1).stderr)

    def test_a_deadline_reaches_the_tool(self):
        script("tool", HANGS)
        said = self.opt(*self.command, "--deadline-ms=1500", status=1).stderr
        self.assertIn("the deadline of 1500 ms passed while the fallback tool", said)
        self.assert_sleeper_ends()

    def test_a_deadline_reaches_a_job_in_process(self):
        Path("conflict.mlir").write_text("".join(CONFLICT.replace("@f", f"@f{number}")
                                                 for number in range(100000)))
        said = self.opt(*self.command, "--deadline-ms=1", status=1).stderr
        self.assertIn("passed while bufd ran", said)

    def test_a_signal_ends_even_a_tool_that_ignores_it(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            script("tool", f"trap '' {number:d}; {HANGS}")
            with subprocess.Popen([OPT, *self.mode, "--fallback=./tool", *self.command],
                                  preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as opt:
                wait_for(Path("sleeper").exists)
                opt.send_signal(number)
            self.assertEqual(opt.returncode, -number)
            self.assert_sleeper_ends()
            Path("sleeper").unlink()

    def test_a_worker_cancels_the_tool(self):
        script("tool", HANGS)
        with subprocess.Popen([OPT, "--persistent_worker", "--fallback=./tool"], text=True,
                              cwd="/", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
            request = {"requestId": 1, "arguments": self.command, "sandboxDir": os.getcwd()}
            print(json.dumps(request), file=worker.stdin, flush=True)
            wait_for(Path("sleeper").exists)
            answer = worker.communicate(json.dumps({"requestId": 1, "cancel": True}))[0]
        self.assertTrue(json.loads(answer)["wasCancelled"])
        self.assert_sleeper_ends()


class Batches(WithTool):
    def batch(self, *more, status=0):
        return run(self.bufd, "batch", "-o", "out", "--fallback=./tool", "conflict.mlir",
                   "assuming.mlir", BUFFERIZE, "--convert-func-to-llvm", *more, status=status)

    def test_files_are_done_again_when_the_tool_or_its_flags_change(self):
        self.assertIn("2 compiled", self.batch().stdout)
        self.assertIn("llvm.func", Path("out/conflict.mlir").read_text())
        self.assertIn("2 up to date", self.batch().stdout)
        script("tool", f'exec {MLIR_OPT} "$@"')
        self.assertIn("2 compiled", self.batch().stdout)
        self.assertIn("2 compiled", self.batch("--emit-bytecode").stdout)

    def test_in_process_keeps_what_the_tool_prints_out_of_the_outputs(self):
        script("tool", f'echo chatter; exec {MLIR_OPT} "$@"')
        self.assertIn("chatter", self.batch("--in-process").stderr)
        self.assertRegex(Path("out/conflict.mlir").read_text(), r"(?s)^module .*llvm.func")

    def test_a_missing_tool_costs_no_output(self):
        self.batch()
        Path("tool").unlink()
        self.assertEqual(self.batch(status=1).stderr.count("cannot run the fallback tool"), 1)
        self.assertTrue(Path("out/conflict.mlir").exists())

    def test_a_crash_fails_only_its_file(self):
        script("tool", f'case $1 in assuming*) kill -ABRT $$;; esac; exec {MLIR_OPT} "$@"')
        result = self.batch(status=1)
        self.assertIn("assuming.mlir: the fallback tool './tool' was ended", result.stderr)
        self.assertRegex(result.stdout, "1 compiled.*1 failed")


main()
