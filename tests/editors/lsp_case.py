"""What the tests of bufd-lsp share. Their first argument is the program."""
import sys
import unittest

from lsp_client import URI, Client

PROGRAM = sys.argv[1]

CONFLICT = """\
func.func @f(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}
"""

NAMES = """\
#map = affine_map<(d0) -> (d0)>
!int = i32
module @inner {
  func.func private @two() -> (i32, i32)
}
func.func private @two() -> (!int, !int)
func.func @f(%a: index) -> i32 {
  %x:2 = call @two() : () -> (i32, i32)
  cf.br ^next
^next:
  %y = arith.addi %x#0, %x#1 : i32
  %i = affine.apply #map(%a) {note = "@two #map", far = @inner::@two} // @two
  return %x#1 : i32
}
func.func @g(%a: index) -> index {
  return %a : index
}
"""


def start_of(item):
    position = item["range"]["start"]
    return position["line"], position["character"]


class Case(unittest.TestCase):
    def start(self, settings=None, **capabilities):
        client = Client(PROGRAM)
        self.offer = client.request("initialize", capabilities=capabilities,
                                    initializationOptions=settings)["capabilities"]
        self.addCleanup(self.stop, client)
        return client

    def stop(self, client):
        self.assertIsNone(client.request("shutdown"))
        client.notify("exit")
        self.assertEqual(client.close(), 0)

    def module(self, client, uri=URI):
        return client.request("workspace/executeCommand", command="bufd.showModule",
                              arguments=[uri])


def apply(text, edits):
    """The text after LSP's edits. It must be ASCII."""
    def offset(position):
        return len("".join(text.splitlines(True)[:position["line"]])) + position["character"]
    spans = [(offset(edit["range"]["start"]), offset(edit["range"]["end"]), edit["newText"])
             for edit in edits]
    for start, end, new in sorted(spans, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def place_of(text, word):
    """The line and character at which `word` first stands."""
    before = text[:text.index(word)]
    return before.count("\n"), len(before.rpartition("\n")[2])


def run_tests():
    result = unittest.main(argv=sys.argv[:1], exit=False).result
    failed = len(result.failures) + len(result.errors)
    print(f"cases: {max(result.testsRun - failed, 0)} passed, {failed} failed")
    sys.exit(failed > 0)
