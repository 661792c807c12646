#!/usr/bin/python3
"""usage: tests/report/in_browser.py BUFD_OPT

Opens pages of --report in Chromium, and checks what a reader would see.
"""
import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

sys.path.append(str(Path(__file__).parent.parent / "support"))
from chromium import start_chromium  # noqa: E402

BUFD_OPT = os.path.abspath(sys.argv.pop(1))
EXAMPLE = (Path(__file__).parent / "buffers.mlir").read_bytes()
HOSTILE = "</title></style></pre></svg><script>alert(1)</script><img src=x onerror=alert(2)>" \
          "'&lt;{{style}}<!--"


def chain(name, count):
    """A function that copies each of `count` buffers to the next."""
    lines = [f"func.func @{name}(%b0: memref<8xf32>) {{"]
    for i in range(1, count + 1):
        lines += [f"%b{i} = memref.alloc() : memref<8xf32>",
                  f"memref.copy %b{i - 1}, %b{i} : memref<8xf32> to memref<8xf32>"]
    return "\n".join(lines + ["return", "}", ""])


def luminance(colour):
    red, green, blue = (float(part) / 255 for part in re.findall(r"[\d.]+", colour)[:3])
    return 0.2126 * red**2.2 + 0.7152 * green**2.2 + 0.0722 * blue**2.2


class Report(unittest.TestCase):
    folder: Path
    browser: webdriver.Chrome

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder, ignore_errors=True)
        cls.browser = start_chromium(cls.folder, "disable-smooth-scrolling", "window-size=1280,900")
        cls.addClassCleanup(cls.browser.quit)

    def show(self, source, *flags, name="in.mlir", status=0):
        (self.folder / name).write_bytes(source)
        page = self.folder / f"{self.id()}.html"
        job = subprocess.run([BUFD_OPT, "--in-process", name, f"--report={page}", *flags],
                             cwd=self.folder, capture_output=True, check=False)
        self.assertEqual(job.returncode, status, job.stderr)
        self.browser.get(page.as_uri())
        self.assertEqual(self.browser.get_log("browser"), [])
        return page

    def find(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [element.get_property("textContent").strip() for element in self.find(selector)]

    def boxes(self, selector):
        return [self.browser.execute_script("return arguments[0].getBBox()", element)
                for element in self.find(selector)]

    def press(self, key):
        webdriver.ActionChains(self.browser).send_keys(key).perform()
        return self.browser.switch_to.active_element

    def assert_fits_window(self):
        self.assertTrue(self.browser.execute_script(
            "const page = document.documentElement; return page.scrollWidth <= page.clientWidth"))

    def test_an_arena_is_drawn_at_its_offsets(self):
        self.show(EXAMPLE)
        low, high, reused = self.boxes(".arena rect")
        self.assertAlmostEqual(low["height"], 2 * high["height"], delta=0.1)
        self.assertAlmostEqual(high["y"] + high["height"], low["y"], delta=0.1)
        self.assertAlmostEqual(reused["y"] + reused["height"], low["y"] + low["height"], delta=0.1)
        self.assertGreater(reused["x"] + 0.1, low["x"] + low["width"])
        self.assertIn("Offsets in an arena of 1.5 KiB", self.texts("h4"))
        self.assertIn("at offset 1024", self.texts(".arena rect")[1])

    def test_other_buffers_are_stacked_and_the_peak_crosses_its_own(self):
        self.show(EXAMPLE)
        boxes = self.boxes("#function-0 .stacked rect:not(.held)")
        self.assertEqual(len(boxes), 3)
        for a, b in itertools.combinations(boxes, 2):
            self.assertTrue(any(
                min(a[at] + a[size], b[at] + b[size]) - max(a[at], b[at]) < 0.1
                for at, size in [("x", "width"), ("y", "height")]), (a, b))
        self.assertTrue(any("stacked for display" in title for title in self.texts("h4")))
        self.assertEqual(self.texts("#function-0 text.peak"), ["Peak: 6 KiB"])
        (peak,) = self.boxes("#function-0 .stacked line.peak")
        crossed = [box for box in self.boxes("#function-0 .stacked rect.held")
                   if box["x"] < peak["x"] < box["x"] + box["width"]]
        self.assertEqual(len(crossed), 2)
        self.assertEqual(self.texts("#function-0 .buffers td.n"), ["4 KiB", "2 KiB"])

    def test_copies_are_ranked_with_causes_and_lines(self):
        self.show(EXAMPLE, "--max-copies=3", "--max-peak-bytes=6144", status=1)
        self.assertEqual(self.texts(".copies td.n"), ["4 KiB", "1 KiB", "64 B", "unknown"])
        self.assertEqual(self.texts(".copies .tag"), ["input"] * 4)
        for quote in self.texts(".copies pre"):
            number, text = quote.split(" ", 1)
            self.assertIn("memref.copy", text)
            self.assertEqual(text, EXAMPLE.decode().splitlines()[int(number) - 1].strip())
        over, within = self.texts(".budget")
        self.assertRegex(over, "^Over budget.* 4, .*--max-copies=3")
        self.assertRegex(within, "^Within budget.* 6144, ")
        self.assertEqual(self.texts(".totals dd")[:2], ["4", "≥ 5.06 KiB"])

    def test_hostile_text_stays_text(self):
        name = "<img src=x onerror=alert(3)>\"'&amp;.mlir"
        self.show(f"""func.func @"{HOSTILE}\\22\\00\\FF\\E2\\80\\AE"(%x: memref<8xf32, "<b>">) {{
              %a = memref.alloc() : memref<8xf32, "<b>"> loc("\\22><i>\\00{HOSTILE}":1:2)
              memref.copy %x, %a : memref<8xf32, "<b>"> to memref<8xf32, "<b>"> // \x1b{HOSTILE}
              return
            }}""".encode() + chain("w" * 5000, 1).encode(), name=name)
        self.assertEqual(self.find("script, img, b, i, [onerror], [src], [href]:not([href^='#'])"),
                         [])
        self.assertEqual(self.browser.title, name + ": copies and memory")
        self.assertEqual(self.texts("h3")[0], f'@{HOSTILE}"\ufffd\ufffd\ufffd')
        self.assertTrue(self.texts(".copies pre")[0].endswith("// \ufffd" + HOSTILE))
        self.assertIn(f'"><i>\ufffd{HOSTILE}:1:2', self.texts(".buffers p")[0])
        self.assertIn('memref<8xf32, "<b>">', self.texts(".stacked rect")[0])
        self.assert_fits_window()

    def test_the_keyboard_zooms_and_unfolds(self):
        self.show(EXAMPLE + chain("small", 1).encode())
        narrow = self.find(".plot")[0].rect["width"]
        next(True for _ in range(20) if self.press(Keys.TAB).get_attribute("type") == "radio")
        self.press(Keys.ARROW_RIGHT)
        self.assertGreater(self.find(".plot")[0].rect["width"], 4 * narrow)
        self.assertEqual(self.press(Keys.TAB).accessible_name, "Buffers over time")
        self.assert_fits_window()
        (folded,) = self.find("#function-2")
        self.assertFalse(folded.is_displayed())
        next(True for _ in range(20) if self.press(Keys.TAB).text.startswith("@small"))
        self.press(Keys.ENTER)
        self.assertTrue(folded.is_displayed())

    def test_text_has_contrast_in_light_and_dark(self):
        self.show(EXAMPLE, "--max-copies=0", status=1)
        for scheme in "dark", "light":
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
                "features": [{"name": "prefers-color-scheme", "value": scheme}]})
            paper = luminance(self.find("body")[0].value_of_css_property("background-color"))
            self.assertEqual(paper < 0.5, scheme == "dark")
            for selector, part in [("h1", "color"), (".quiet", "color"), ("a", "color"),
                                   (".over strong", "color"), (".axis text", "fill"),
                                   ("text.peak", "fill")]:
                ink = luminance(self.find(selector)[0].value_of_css_property(part))
                self.assertGreater((max(ink, paper) + 0.05) / (min(ink, paper) + 0.05), 4.5)

    def test_a_huge_module_gives_a_bounded_page_that_says_so(self):
        source = chain("long", 4500) + "".join(chain(f"f{i}", 1) for i in range(1100))
        page = self.show(source.encode())
        self.assertLess(page.stat().st_size, 4 << 20)
        self.assertEqual(self.texts(".totals dd")[0], "5,600")
        self.assertIn("Further buffers, not drawn: 500.", self.texts("#function-0 figcaption")[0])
        self.assertEqual([text.split()[0] for text in self.texts("main > p:has(code)")],
                         ["101", "1,051", "4,600"])
        self.find("a[href='#function-5']")[0].click()
        self.assertTrue(self.find("#function-5")[0].is_displayed())
        self.assert_fits_window()

    def test_an_empty_module_says_so(self):
        self.show(b"")
        self.assertIn("There are no copies.", self.texts("p"))


if __name__ == "__main__":
    unittest.main()
