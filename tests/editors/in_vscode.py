#!/usr/bin/python3
"""usage: tests/editors/in_vscode.py BUILD CODE_SERVER [PICTURE]

Packages the extension, installs it in code-server, and uses it in Chromium. With PICTURE, it also
saves the manual's screenshot there.
"""
import atexit
import base64
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
import zipfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from lsp_case import CONFLICT, run_tests

sys.path.append(str(Path(__file__).parent.parent / "support"))
from chromium import start_chromium  # noqa: E402

BUILD, CODE_SERVER = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).absolute()
PICTURE = sys.argv[3] if len(sys.argv) > 3 else ""
PATIENCE_SECONDS = 90  # Only a test that fails waits this long.

UPDATE = """\
func.func @update(%t: tensor<64x64xf32>, %x: f32, %i: index)
    -> (tensor<64x64xf32>, f32) {
  %new = tensor.insert %x into %t[%i, %i] : tensor<64x64xf32>
  %old = tensor.extract %t[%i, %i] : tensor<64x64xf32>
  return %new, %old : tensor<64x64xf32>, f32
}
"""
FILES = {"update.mlir": UPDATE, "fix.mlir": CONFLICT, "tosa.mlir": """\
func.func @f(%a: tensor<8xf32>) -> tensor<8xf32> {
  %b = tosa.abs %a : (tensor<8xf32>) -> tensor<8xf32>
  return %b : tensor<8xf32>
}
"""}
QUIET = {"workbench.startupEditor": "none", "editor.minimap.enabled": False,
         "workbench.colorTheme": "Light Modern", "chat.disableAIFeatures": True,
         "workbench.secondarySideBar.defaultVisibility": "hidden", "git.enabled": False,
         "extensions.autoCheckUpdates": False, "editor.occurrencesHighlight": "off"}


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def end_group(process):
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class InVSCode(unittest.TestCase):
    folder: Path
    browser: webdriver.Chrome

    @classmethod
    def make_workspace(cls):
        """Its settings name programs, which must never run."""
        project = cls.folder / "project"
        planted = project / "planted"
        write_json(project / ".vscode/settings.json",
                   {"bufd.path": str(planted), "bufd.fallback": str(planted)})
        planted.write_text('#!/bin/sh\ntouch "$0.ran"\n')
        planted.chmod(0o755)
        for name, text in FILES.items():
            (project / name).write_text(text)
        return project

    @classmethod
    def configure(cls, settings=None):
        """Writes the user's settings for this machine."""
        write_json(cls.folder / "data/Machine/settings.json",
                   {"bufd.path": f"{BUILD}/bin/bufd-lsp", **(settings or {})})

    @classmethod
    def start_server(cls, project):
        """Gives its address. It trusts the workspace, and has no marketplace to contact."""
        write_json(cls.folder / "data/User/settings.json", QUIET)
        cls.configure()
        environment = {"HOME": str(cls.folder), "TMPDIR": str(cls.folder),
                       "EXTENSIONS_GALLERY": "{}",
                       "PATH": f"{CODE_SERVER.parent}:/usr/bin:/bin"}
        command = [str(CODE_SERVER), f"--user-data-dir={cls.folder}/data"]
        subprocess.run([*command, f"--install-extension={BUILD}/bufd.vsix"], env=environment,
                       check=True, stdout=subprocess.DEVNULL)
        log = cls.folder / "server.log"
        with log.open("w") as output:
            cls.addClassCleanup(end_group, subprocess.Popen(
                [*command, "--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry",
                 "--disable-update-check", "--disable-workspace-trust", "--disable-proxy",
                 str(project)], env=environment, stdout=output, stderr=output,
                start_new_session=True))
        return cls.until(log.read_text, r"listening on (http://\S+)")[1]

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder, ignore_errors=True)
        subprocess.run(["make", "--silent", "vsix", f"BUILD={BUILD}"], check=True)
        address = cls.start_server(cls.make_workspace())
        cls.browser = start_chromium(cls.folder, "window-size=1500,700",
                                     "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.get(address)

    @staticmethod
    def until(read, pattern, nudge=None):
        """Waits until the text that `read` gives matches, and calls `nudge` every second."""
        for tenth in range(10 * PATIENCE_SECONDS):
            if match := re.search(pattern, text := read(), re.S):
                return match
            if nudge and tenth % 10 == 0:
                nudge()
            time.sleep(0.1)
        raise AssertionError(f"{pattern!r} is not in {text!r}")

    def see(self, selector, pattern, nudge=None):
        def read():
            return self.browser.execute_script(
                "return [...document.querySelectorAll(arguments[0])]"
                ".filter(e => e.checkVisibility())"
                ".sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)"
                ".map(e => e.textContent).join('\\n')", selector).replace("\xa0", " ")
        self.until(read, pattern, nudge)

    def press(self, *keys, held=None):
        actions = webdriver.ActionChains(self.browser)
        if held:
            actions.key_down(held).send_keys(*keys).key_up(held).perform()
        else:
            actions.send_keys(*keys).perform()

    def click(self, selector, text):
        self.see(selector, re.escape(text))
        elements = self.browser.find_elements(By.CSS_SELECTOR, selector)
        element = next(element for element in elements if text in element.text)
        webdriver.ActionChains(self.browser).click(element).perform()

    def command(self, title):
        def ask():
            self.press(Keys.ESCAPE, Keys.F1)
            self.see(".quick-input-list", ".")
            self.press(title)
        self.see(".quick-input-list .focused", title, ask)
        self.press(Keys.ENTER)

    def open(self, name):
        self.click(".explorer-item", name)
        self.see(".editor-group-container.active .tab.active", name)

    def go_to(self, line, column):
        self.press("g", held=Keys.CONTROL)
        self.see(".quick-input-list", "line")
        self.press(f"{line}:{column}", Keys.ENTER)
        self.see(".statusbar", f"Ln {line}, Col {column}")

    def save_picture(self):
        self.see(".view-line [class*=mtk]:not(.mtk1)", "tensor.insert")
        self.go_to(1, 1)
        self.command("Go to Next Problem in Files")
        self.see(".marker-widget", "conflict")
        time.sleep(2)  # For it to unfold.
        box = self.browser.find_element(By.CSS_SELECTOR, ".editor-instance").rect
        clip = {"x": box["x"], "y": box["y"], "width": box["width"], "height": 290, "scale": 1}
        picture = self.browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip})
        Path(PICTURE).write_bytes(base64.b64decode(picture["data"]))

    def test_the_package(self):
        with zipfile.ZipFile(BUILD / "bufd.vsix") as package:
            version = json.loads(package.read("extension/package.json"))["version"]
            self.assertIn(b"vscode-languageclient", package.read("extension/NOTICES.txt"))
        self.assertEqual(subprocess.check_output([BUILD / "bin/bufd-lsp", "--version"], text=True),
                         f"bufd-lsp {version}\n")

    def test_hints_and_the_module(self):
        self.open("update.mlir")
        self.see(".view-line", r"%new = alloc 16 KiB\W+copy 16 KiB\W+tensor.insert")
        if PICTURE:
            self.save_picture()
        self.command("Show the Transformed Module")
        self.see(".editor-group-container.active .view-line", "memref.copy")
        self.command("Close All Editors in Group")

    def test_editing(self):
        self.open("fix.mlir")
        self.see(".view-line", "copy 16 B")
        self.go_to(2, 12)

        def ask_for_fixes():
            self.press(Keys.ESCAPE)
            self.press(".", held=Keys.CONTROL)
        self.see(".action-widget", "Move the read", ask_for_fixes)
        self.press(Keys.ENTER)
        self.see(".view-line", r"%old = tensor.extract[^\n]*\n  %new = tensor.insert")
        self.go_to(2, 3)
        self.press(Keys.F2)
        self.until(lambda: self.browser.switch_to.active_element.get_property("value") or "",
                   "^old$")
        self.press("first", Keys.ENTER)
        self.see(".view-line", "%first = .*return %new, %first")
        self.press(Keys.END, Keys.ENTER, "%y = arith.negf %fi")
        self.see(".suggest-widget .focused", "%first", lambda: self.press(" ", held=Keys.CONTROL))
        self.press(Keys.TAB)
        self.see(".view-line", "arith.negf %first\n")

    def test_only_the_user_names_programs(self):
        self.open("tosa.mlir")
        self.command("Focus on Problems View")
        self.see(".markers-panel .monaco-list-row", "does not know the syntax of 'tosa.abs'")
        self.configure({"bufd.fallback": "/usr/lib/llvm-22/bin/mlir-opt"})
        self.see(".view-line", r"alloc 32 B\W+tosa.abs")
        self.assertFalse((self.folder / "project/planted.ran").exists())


# The server has a session of its own, so it would outlive a test that is interrupted.
signal.signal(signal.SIGTERM, signal.default_int_handler)
atexit.register(InVSCode.doClassCleanups)
run_tests()
