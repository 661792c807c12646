#!/usr/bin/python3
"""usage: tests/builds/packages.py BUILD

Uses bufd as its Debian package has it, and as installed from a clone, away from the checkout.
"""
import os
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from support import BUILD, PIPELINE, ROOT, InProject, main, run

UNPACKED = tempfile.TemporaryDirectory()
USR = Path(UNPACKED.name, "usr")
PROGRAMS = sorted(os.listdir(BUILD / "bin"))
EMBED_EXAMPLE = USR / "share/doc/bufd/docs/examples/embed.c"
HOST = """#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **arguments) {
  void *plug_in = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
  int (*run)(int, char **) = plug_in ? dlsym(plug_in, "main") : NULL;
  if (!run)
    return fputs(dlerror(), stderr), 2;
  int status = run(count - 1, arguments + 1);
  return dlclose(plug_in) ? 3 : status;
}
"""


def setUpModule():
    package = run("make", "-s", "deb", f"BUILD={BUILD}").stdout.splitlines()[-1]
    run("dpkg-deb", "--raw-extract", package, UNPACKED.name)


def tearDownModule():
    UNPACKED.cleanup()


def from_manual(language):
    return run(ROOT / "tests/code-blocks", ROOT / "docs/clients.md", language).stdout


class Building(InProject):
    def make(self, *arguments, **options):
        """Builds one small object, away from the real build."""
        return run("make", "-C", ROOT, f"BUILD={self.scratch}",
                   f"{self.scratch}/obj/protocol/wire/limits.o", *arguments, **options)

    def test_programs_are_hardened(self):
        for program in PROGRAMS:
            facts = run("readelf", "-Wdl", "--dyn-syms", USR / "bin" / program).stdout
            for fact in ("Flags: NOW PIE", "GNU_RELRO", "__stack_chk_fail", "printf_chk"):
                self.assertIn(fact, facts, program)

    def test_cppflags_are_honoured(self):
        said = self.make("CPPFLAGS=-D_FORTIFY_SOURCE=1").stdout
        self.assertEqual(re.findall(r"-D_FORTIFY_SOURCE=(\d)", said), ["1"])

    def test_an_old_libuv_is_refused(self):
        Path("libuv.pc").write_text("Name: libuv\nDescription: old\nVersion: 1.43.0\n")
        environment = {**os.environ, "PKG_CONFIG_PATH": os.getcwd()}
        self.assertIn("libuv >= 1.44", self.make(status=2, env=environment).stderr)

    def test_an_old_glibc_is_refused(self):
        self.assertIn("needs glibc 2.999", self.make("LEAST_GLIBC=2.999", status=2).stderr)


class Installed(InProject):
    def check_main_job(self, prefix):
        self.bufd = prefix / "bin/bufd"
        run(prefix / "bin/bufd-opt", "filter.mlir", "--dialect-file=dsp.json", "-p", PIPELINE,
            "-o", "out.mlir", "--report=report.html")
        self.assert_compiled("out.mlir")
        run(self.bufd, "status")

    def check_client(self, *command, **options):
        source = Path("store.mlir").read_text()
        self.assertEqual(run(*command, PIPELINE, stdin=source, **options).stdout,
                         run(USR / "bin/bufd-opt", "--in-process", "-p", PIPELINE,
                             stdin=source).stdout)
        failure = run(*command, PIPELINE, stdin="dsp.oops", status=1, **options)
        self.assertIn("dsp.oops", failure.stderr)
        self.assertEqual(failure.stdout, "")

    def test_package(self):
        self.check_main_job(USR)
        control = (USR.parent / "DEBIAN/control").read_text()
        for library in ("libc6", "libcjson1", "libuv1"):
            self.assertRegex(control, f"\nDepends:.* {library}\\b")
        self.assertEqual(sorted(os.listdir(USR / "bin")), PROGRAMS)
        self.assertEqual(sorted(os.listdir(USR / "share/bufd/schemas")),
                         sorted(os.listdir(ROOT / "protocol/schemas")))
        self.assertIn("ExecStart=/usr/bin/bufd ",
                      (USR / "lib/systemd/system/bufd.service").read_text())
        self.assertIn("ldconfig", (USR.parent / "DEBIAN/triggers").read_text())
        self.assertRegex((USR.parent / "DEBIAN/shlibs").read_text(),
                         r"^libbufd-client 0 bufd \(>= [\d.]+\)\nlibbufd-embed 0 bufd ")
        run("md5sum", "--check", "DEBIAN/md5sums", cwd=USR.parent)

    def test_clone(self):
        # The repository holds the files as they are now, whether committed or not.
        origin, clone, stage = (self.scratch / name for name in ("origin.git", "clone", "a stage"))
        git = ["git", f"--git-dir={origin}", f"--work-tree={ROOT}", "-c", "user.name=test",
               "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
        run("git", "init", "--bare", origin)
        run(*git, "add", "--all", cwd=ROOT)
        run(*git, "commit", "--message=Test", cwd=ROOT)
        run("git", "clone", origin.as_uri(), clone)
        make = ["make", "-C", clone, f"-j{os.cpu_count()}", "OPT=-O0", "CFLAGS=-g0",
                "PREFIX=/opt/tools"]
        gone = self.scratch / "gone"
        run(*make, "install", f"DESTDIR={stage}")
        shutil.copytree(stage, gone, symlinks=True)
        run(*make, "uninstall", f"DESTDIR={gone}")
        self.assertEqual([x for x in gone.rglob("*") if not x.is_dir()], [])
        self.assertEqual(run("git", "-C", clone, "status", "--porcelain").stdout, "")
        shutil.rmtree(clone)
        self.assertEqual(os.listdir(stage), ["opt"])
        prefix = stage / "opt/tools"
        self.assertIn("prefix=/opt/tools\n", (prefix / "lib/pkgconfig/bufd.pc").read_text())
        self.check_main_job(prefix)

    def test_client_with_no_library(self):
        shutil.copy(ROOT / "tests/builds/bare_client.py", "client.py")
        socket = self.scratch / "socket"
        run(USR / "bin/bufd", "serve", "--listen", f"unix:{socket}", "--detach",
            "--log-file", self.scratch / "log")
        try:
            self.check_client(sys.executable, "-I", "-S", "client.py", socket)
        finally:
            run(USR / "bin/bufd", "stop", "--server", f"unix:{socket}")
        self.assertIn('"stopped"', (self.scratch / "log").read_text())

    def link(self, source, package, *more):
        flags = run("pkg-config", "--define-prefix", "--cflags", "--libs", package,
                    env={**os.environ, "PKG_CONFIG_PATH": str(USR / "lib/pkgconfig")}).stdout
        run("cc", "-Wall", "-Werror", source, *shlex.split(flags), "-o", "program", *more)

    def test_c_client(self):
        Path("client.c").write_text(from_manual("c"))
        self.link("client.c", "bufd")
        self.check_client("./program", env={**os.environ, "PATH": str(USR / "bin")})

    def test_embedding(self):
        self.link(EMBED_EXAMPLE, "bufd-embed")
        self.assertIn("memref", run("./program").stdout)

    def test_shared_libraries_export_only_their_public_names(self):
        for name, header in [("client", "bufd_client.h"), ("embed", "protocol/bufd.h")]:
            library = USR / f"lib/libbufd-{name}.so"
            self.assertRegex(library.resolve().name, r"\.so\.\d+\.\d+\.\d+$")
            self.assertIn(f"soname: [{library.name}.0]", run("readelf", "-d", library).stdout)
            code = run("cc", "-E", f"-I{USR}/include/bufd", USR / "include/bufd" / header).stdout
            self.assertCountEqual(run("nm", "-Dj", "--defined-only", library).stdout.split(),
                                  re.findall(r"\b(bufd_\w+)\(", code))

    def check_plug_in(self, path, name, is_shared):
        """Its `main` is that of the manual's example, and the host knows nothing of bufd."""
        self.assertEqual(f"[libbufd-{name}.so.0]" in run("readelf", "-d", path).stdout, is_shared)
        if not Path("host").exists():
            Path("host.c").write_text(HOST)
            run("cc", "host.c", "-o", "host")
        if name == "client":
            self.check_client("./host", path, env={**os.environ, "PATH": str(USR / "bin")})
        else:
            self.assertIn("memref", run("./host", path).stdout)

    def test_plug_ins_from_pkg_config(self):
        Path("client.c").write_text(from_manual("c"))
        for name, source, package in [("client", "client.c", "bufd"),
                                      ("embed", EMBED_EXAMPLE, "bufd-embed")]:
            self.link(source, package, "-shared", "-fPIC")
            self.check_plug_in("./program", name, True)

    def test_libraries_from_cmake(self):
        Path("client.c").write_text(from_manual("c"))
        Path("CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.20)\nproject(client C)\nfind_package(bufd REQUIRED)\n"
            "add_executable(client client.c)\ntarget_link_libraries(client bufd::client)\n"
            "foreach(name client embed)\nforeach(kind ${name} ${name}_shared)\n"
            "add_library(in_${kind} MODULE ${name}.c)\n"
            "target_link_libraries(in_${kind} bufd::${kind})\nendforeach()\nendforeach()\n")
        shutil.copy(EMBED_EXAMPLE, ".")
        run("cmake", "-G", "Ninja", "-B", "b", f"-DCMAKE_PREFIX_PATH={USR}")
        run("cmake", "--build", "b")
        self.check_client("b/client", env={**os.environ, "PATH": str(USR / "bin")})
        for name in ("client", "embed"):
            self.check_plug_in(f"b/libin_{name}.so", name, False)
            self.check_plug_in(f"b/libin_{name}_shared.so", name, True)

    def test_pages_and_completions_have_every_flag(self):
        for program in PROGRAMS:
            page = USR / f"share/man/man1/{program}.1.gz"
            run("mandoc", "-Tlint", "-Wwarning", page)
            shown = re.sub(".\b", "", run("mandoc", "-Tascii", "-Owidth=999", page).stdout)
            scripts = {"bash": USR / f"share/bash-completion/completions/{program}",
                       "zsh": USR / f"share/zsh/vendor-completions/_{program}",
                       "fish": USR / f"share/fish/vendor_completions.d/{program}.fish"}
            texts = [shown]
            for shell, script in scripts.items():
                run(shell, "-n", script, env={**os.environ, "HOME": str(self.scratch)})
                texts.append(script.read_text().replace("-l ", "--"))
            help_text = run(USR / "bin" / program, "--help").stdout
            for flag in re.findall(r"^  (--[\w-]+)", help_text, re.MULTILINE):
                for text in texts:
                    self.assertIn(flag, text)

    def test_completing(self):
        for line, expected in [("bufd stat", "status"), ("bufd serve --work", "--workers"),
                               ("bufd batch --jun", "--junit"), ("bufd batch --emit=j", "json"),
                               ("bufd-opt --canon", "--canonicalize"),
                               ("bufd-opt --diagnostics-format=sa", "sarif"),
                               ("bufd-opt --emit ge", "generic"),
                               ("bufd-opt --canonicalize=top", "top-down")]:
            program = line.split()[0]
            bash = run("bash", "-c", """. "$1"; COMP_WORDS=("${@:3}") COMP_CWORD=$(($# - 3))
                       "$2" "$3" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
                       echo "${COMPREPLY[*]}" """,
                       "bash", USR / "share/bash-completion/completions" / program,
                       "_" + program.replace("-", "_"), *line.replace("=", " = ").split())
            self.assertEqual(bash.stdout, expected + "\n")
            fish = run(shutil.which("fish"), "--no-config", "-c",
                       "source $argv[1]; complete -C $argv[2]",
                       USR / f"share/fish/vendor_completions.d/{program}.fish", line,
                       env={"HOME": str(self.scratch), "PATH": str(USR / "bin")})
            self.assertRegex(fish.stdout, f"(?m)(^|=){expected}\\b")


main()
