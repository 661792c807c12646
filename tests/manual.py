#!/usr/bin/python3
"""usage: tests/manual.py BUILD

Checks that the manual's links and paths lead somewhere, and that it agrees with each `--help`.
"""
import re
import subprocess
import sys
import unittest
from pathlib import Path

BIN = Path(sys.argv.pop(1)) / "bin"
README = Path("README.md")
PAGES = sorted(Path("docs").rglob("*.md"))
FLAG = r"(?<![\w-])--([a-z][\w-]*)"


def text_of(*names):
    return "".join(Path("docs", f"{name}.md").read_text() for name in names)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links(page):
    """Each link within the project, as a path and an anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path if path else page).resolve(), anchor


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


def help_of(*command):
    return subprocess.check_output([BIN / command[0], *command[1:], "--help"], text=True)


def listed_flags(help_text):
    return set(re.findall(r"^  --([\w-]+)", help_text, re.M))


def table_rows(text, first_heading):
    """The cells of each row, in the tables whose first heading starts so."""
    for table in re.findall(rf"^\| {first_heading}.*\n\|-.*\n((?:\|.*\n)+)", text, re.M):
        yield from (row[2:-2].split(" | ") for row in table.splitlines())


def table_flags(text):
    return {flag for row in table_rows(text, "(?:Flag|Bound)") for flag in re.findall(FLAG, row[0])}


def passes(help_text):
    """Each pass's name, with the default of each of its options."""
    for entry in help_text.split("\n  --")[1:]:
        options = re.split(r"\n {6}(?=\w)", entry)[1:]
        yield entry.split()[0], {re.split(r"[=\s]", option)[0]:
                                 "".join(re.findall(r"\(default: (.*)\)", option))
                                 for option in options}


OPT_FLAGS, OPT_PASSES = help_of("bufd-opt").split("\nPasses,")
PASSES = dict(passes(OPT_PASSES))
DEFAULT_IN_WORDS = {"": "", "off": "", "all": "", "none": "", "on": "true",
                    "no limit": str(2**63 - 1)}


class Manual(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page in [README, *PAGES]:
            for path, anchor in links(page):
                with self.subTest(page=page, path=path):
                    self.assertTrue(path.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(path))

    def test_paths_exist(self):
        path = r"(?<![\w/.-])(?:core|protocol|server|clients|tests|scripts|docs)/[\w/.-]*\w"
        for page in [README, *PAGES]:
            named = re.findall(path, page.read_text())
            self.assertEqual([name for name in named if not Path(name).exists()
                              and not re.search("NAME|TARGET", name)], [], page)

    def test_every_page_is_in_an_index(self):
        indexed = {path for index in (README, Path("docs/passes/README.md"))
                   for path, _ in links(index)}
        self.assertEqual({page.resolve() for page in PAGES} - indexed, set())

    def test_flags_of_bufd_opt(self):
        self.assertEqual(table_flags(text_of("bufd-opt")) - {"PASS"}, listed_flags(OPT_FLAGS))

    def test_flags_of_bufd_serve(self):
        self.assertEqual(table_flags(text_of("daemon", "limits", "security")),
                         listed_flags(help_of("bufd").split("\nbufd serve")[1]))

    def test_flags_of_bufd_batch(self):
        self.assertEqual(table_flags(text_of("batch")),
                         listed_flags(help_of("bufd", "batch")) - listed_flags(OPT_FLAGS))

    def test_commands_use_flags_that_exist(self):
        upstream = Path("clients/common/fallback/upstream.c").read_text()
        known = {"bufd-opt": listed_flags(OPT_FLAGS) | set(PASSES),
                 "bufd batch": listed_flags(help_of("bufd", "batch")) | set(PASSES),
                 "bufd (?:serve|status|stop)": listed_flags(help_of("bufd"))}
        for page in [README, *PAGES]:
            text = page.read_text().replace("\\\n", " ")
            for command, flags in known.items():
                for arguments in re.findall(rf"{command}( [^`|\n]*)", text):
                    has_tool = "--fallback" in arguments or page.stem == "fallback"
                    of_tool = set(re.findall(r"[\w-]+", upstream)) if has_tool else set()
                    self.assertLessEqual(set(re.findall(FLAG, arguments)), flags | of_tool, page)

    def test_the_index_lists_the_passes(self):
        rows = table_rows(text_of("passes/README"), "Pass")
        self.assertCountEqual([re.split(r"[][]", row[0])[1] for row in rows], PASSES)

    def test_options_of_passes(self):
        for name, options in PASSES.items():
            text = "".join(page.read_text() for page in Path("docs/passes").glob(f"{name}*.md"))
            with self.subTest(name):
                self.assertIn(f"# {name}\n", text)
                self.assertEqual({option: DEFAULT_IN_WORDS.get(row[1], row[1].strip("`"))
                                  for row in table_rows(text.replace("| |", "|  |"), "Option")
                                  for option in re.findall(r"`([\w-]+)", row[0])}, options)


if __name__ == "__main__":
    unittest.main()
