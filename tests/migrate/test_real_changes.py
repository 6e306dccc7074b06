"""Calls of every function, before and after real changes to TensorFlow.

Most of these ops need special inputs, so the tests compare what reaches the package's runtime.
"""

import inspect
import warnings
from itertools import takewhile

import pytest

from apidefgen.schema import new_message
from apidefgen.usage.runtimes import table
from tests.migrate.running import functions_in, installed

pytestmark = pytest.mark.slow

PACKAGE = "real_ops"


def calls_of(package):
    """Yield three calls of each function: by position, by keyword, and without its options."""
    for path, function in functions_in(package):
        parameters = inspect.signature(function).parameters.values()
        required = [each for each in parameters if each.default is each.empty]
        for arguments in (
            [f"'<{each.name}>'" for each in parameters],
            [f"{each.name}='<{each.name}>'" for each in parameters],
            [f"'<{each.name}>'" for each in required],
        ):
            yield f"{PACKAGE}.{path}({', '.join(arguments)})"


class RuntimeReachedError(Exception):
    pass


def node_of(call, package):
    """Return the op, node name and inputs that a call passes to the runtime, and its attrs."""

    def stop(*arguments):
        raise RuntimeReachedError(*arguments)

    for name in ("call", "call_for_list", "call_for_several", "call_for_effect"):
        setattr(package._runtime, name, stop)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with pytest.raises(RuntimeReachedError) as reached:
            eval(call, {PACKAGE: package})
    op, name, *rest = reached.value.args
    inputs = list(takewhile(lambda argument: argument.startswith("<"), rest))
    attrs = rest[len(inputs) :]
    return (op, name, inputs), dict(zip(attrs[::2], map(repr, attrs[1::2]), strict=True))


def migrate_every_call(workspace, monkeypatch, old, new, flags):
    """Check each unreported call. Return the ops with rewritten calls, and the findings."""
    flags = [*flags, "--package", PACKAGE]
    monkeypatch.chdir(old)
    with installed(workspace.path / "old_package", PACKAGE, *flags) as package:
        calls = list(calls_of(package))
        expected = [node_of(call, package) for call in calls]
    code = workspace.write("code.py", "\n".join([f"import {PACKAGE}", *calls]))
    monkeypatch.chdir(new)
    findings = workspace.findings("migrate", code, "--base-dir", old, *flags)
    left = {
        each["line"] for each in findings if each["rule"] not in ("private-name", "deprecated-call")
    }
    rewritten = set()
    with installed(workspace.path / "new_package", PACKAGE, *flags) as package:
        migrated = code.read_text().split("\n")[1:]
        for line, (before, after, node) in enumerate(
            zip(calls, migrated, expected, strict=True), 2
        ):
            if line not in left:
                head, attrs = node_of(after, package)
                assert head == node[0]
                assert all(attrs[name] == value for name, value in node[1].items() if name in attrs)
                assert {value for value in attrs.values() if "<" in value} <= {*node[1].values()}
                rewritten.update([head[0]] * (before != after))
    return rewritten, {(each["op"], each["rule"]) for each in findings}


def test_from_tensorflow_2_16_to_the_newest_release(workspace, monkeypatch):
    old, new = list(table.releases()).index("2.16"), len(table.releases()) - 1
    op_lists = {old: new_message("OpList"), new: new_message("OpList")}
    for name in table.releases()["2.16"].ops:
        versions = table._variants(name, "signature")
        if versions[old] != versions.get(new) and not name.startswith("_"):
            for release in op_lists.keys() & versions.keys():
                op_lists[release].op.add().ParseFromString(versions[release])
    old, new = (
        workspace.write(f"{release}/ops.pb", ops.SerializeToString()).parent
        for release, ops in op_lists.items()
    )
    rewritten, findings = migrate_every_call(workspace, monkeypatch, old, new, ["--ops", "ops.pb"])
    assert rewritten > {"BatchFunction", "GatherNd", "MapDataset", "ScatterNd"}
    assert findings == {
        ("CustomAggregator", "unsupported-argument"),
        ("TfLiteSubgraphExecute", "removed-name"),
        ("TpuHandleToProtoKey", "removed-name"),
    }


@pytest.mark.parametrize(
    ("name", "rewritten_ops", "rules"),
    [
        ("reshape-hidden", 1, {"private-name"}),
        ("image-ops-hidden", 7, {"private-name"}),
        ("equal-hidden", 2, {"private-name"}),
        ("fft-moved-to-signal", 6, set()),
        ("scatter-renamed", 3, {"deprecated-call"}),
        ("visibility-moved-to-base", 0, set()),
        ("file-renamed", 0, set()),
        ("nextafter-added", 0, set()),
    ],
)
def test_history(workspace, monkeypatch, test_data, name, rewritten_ops, rules):
    old, new = (test_data / "history" / name / side for side in ("before", "after"))
    flags = ["--ops", "ops.pbtxt", "--layer", "base_api", "--layer", "python_api"]
    rewritten, findings = migrate_every_call(workspace, monkeypatch, old, new, flags)
    assert (len(rewritten), {rule for _, rule in findings}) == (rewritten_ops, rules)
