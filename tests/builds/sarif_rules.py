"""What a SARIF log must keep to: the rules of the 2.1.0 schema for the objects that bufd writes,
and those that GitHub's code scanning adds."""
import json
import re

COUNT = range(1, 2**31)
LEVEL = {"error", "warning", "note"}
TEXT = re.compile(r"(?:[^{}]|\{\{|\}\})+")  # It is not empty, and has no placeholder.
URI = re.compile(r"(?:file://(?=/))?(?:[\w/.~-]|%[0-9A-F]{2})+", re.ASCII)

# An object has the members that are listed, and no others. Those that end in "?" may be missing.
MESSAGE = {"text": TEXT}
PLACE = {
    "physicalLocation": {
        "artifactLocation": {"uri": URI, "uriBaseId?": {"%SRCROOT%"}},
        "region": {"startLine": COUNT, "startColumn": COUNT, "endLine": COUNT, "endColumn": COUNT},
    },
    "logicalLocations?": [{"fullyQualifiedName": str}],
}
RULE = {"id": re.compile("[a-z-]+"), "shortDescription": MESSAGE, "fullDescription": MESSAGE,
        "help": MESSAGE}
RESULT = {"ruleId": str, "level": LEVEL, "message": MESSAGE, "locations": [PLACE],
          "relatedLocations": [{"id": int, "message": MESSAGE, "properties?": dict, **PLACE}],
          "properties?": dict}
RUN = {
    "tool": {"driver": {"name": TEXT, "version": TEXT, "rules": [RULE]}},
    "originalUriBaseIds": {"%SRCROOT%": {"description": MESSAGE}},
    "columnKind": {"utf16CodeUnits"},
    "results": [RESULT],
    "invocations": [{"executionSuccessful": bool, "exitCode": int,
                     "toolExecutionNotifications": [{"level": LEVEL, "message": MESSAGE}]}],
}
LOG = {"$schema": re.compile(r"https://\S+2\.1\.0\.json"), "version": {"2.1.0"}, "runs": [RUN]}


def check(value, shape, path):
    if isinstance(shape, dict):
        members = {name.rstrip("?"): inner for name, inner in shape.items()}
        required = {name for name in shape if not name.endswith("?")}
        assert required <= value.keys() <= members.keys(), f"{path} has {list(value)}"
        for name in value:
            check(value[name], members[name], f"{path}.{name}")
    elif isinstance(shape, list):
        assert isinstance(value, list), f"{path} is no list"
        for index, item in enumerate(value):
            check(item, shape[0], f"{path}[{index}]")
    elif isinstance(shape, re.Pattern):
        assert shape.fullmatch(value), f"{path} is {value!r}"
    else:
        fits = type(value) is shape if isinstance(shape, type) else value in shape
        assert fits, f"{path} is {value!r}"


def checked_run(text, exit_code):
    """The log's only run."""
    log = json.loads(text)
    check(log, LOG, "$")
    [run] = log["runs"]
    assert [x["exitCode"] for x in run["invocations"]] == [exit_code]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert len(rules) == len(run["tool"]["driver"]["rules"]), "a rule is repeated"
    assert all(len(rule[name]["text"]) <= 1024
               for rule in rules.values() for name in ("shortDescription", "fullDescription"))
    for result in run["results"]:
        assert result["ruleId"] in rules, result
        [place], related = result["locations"], result["relatedLocations"]
        assert [x["id"] for x in related] == list(range(len(related))), result
        for physical in (x["physicalLocation"] for x in [place, *related]):
            artifact, region = physical["artifactLocation"], physical["region"]
            assert artifact["uri"].startswith("file:") != ("uriBaseId" in artifact), result
            assert region["startColumn"] <= region["endColumn"], result
    return run


def start_of(location):
    """Its URI, line and column."""
    physical = location["physicalLocation"]
    return (physical["artifactLocation"]["uri"], physical["region"]["startLine"],
            physical["region"]["startColumn"])
