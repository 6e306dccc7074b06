import json

import pytest

from tests.extract.kernel_lists import FLOATS, ROOT_OP, kernel, note
from tests.support import op

BOTH = "DT_FLOAT, DT_DOUBLE"
ANY_DTYPE = op("Root", "x: T", "y: T", "T: type")
TWO_ATTRS = op("Root", "x: T, i: I", "", f"T: type in {FLOATS}", f"I: type in {FLOATS}")
FLOAT_ONLY = op("Root", "x: T", "y: T", "T: type in type: DT_FLOAT")
UNTYPED = op("Root", "x: float", "y: float")
NOW_TYPED = op("Root", "x: T", "y: T", f"T: type in {FLOATS} = type: DT_FLOAT")


def cpu(**dtypes):
    return kernel("Root", "CPU", **dtypes)


def review(workspace, old_ops, old_kernels, new_ops, new_kernels, code=None):
    for folder, ops, kernels in (("base", old_ops, old_kernels), (".", new_ops, new_kernels)):
        workspace.project(ops, config="kernels: k.pbtxt" if kernels else "", at=folder)
        workspace.write(f"{folder}/k.pbtxt", kernels)
    return json.loads(workspace.run("review", "--base-dir=base", "--format=json", code=code).stdout)


@pytest.mark.parametrize(
    ("old_ops", "old", "new_ops", "new", "expected"),
    [
        (
            ROOT_OP,
            cpu(T=BOTH),
            ROOT_OP,
            cpu(T="DT_FLOAT"),
            ["CPU no longer runs it with T=float64"],
        ),
        (ROOT_OP, cpu(T=BOTH), ROOT_OP, cpu(T="DT_DOUBLE") + cpu(T="DT_FLOAT"), []),
        (ROOT_OP, cpu(T=BOTH), ROOT_OP, cpu(), ["CPU now runs it with T=float16"]),
        (ROOT_OP, cpu(), ROOT_OP, kernel("Root", "DEFAULT"), []),
        (ROOT_OP, cpu() + kernel("Root", "GPU"), ROOT_OP, cpu(), ["GPU no longer runs it"]),
        (ANY_DTYPE, cpu(), ANY_DTYPE, cpu(T=BOTH), ["CPU no longer runs it with any other T"]),
        (
            TWO_ATTRS,
            cpu(T=BOTH, I=BOTH) + cpu(T="DT_HALF"),
            TWO_ATTRS,
            cpu(T=BOTH, I="DT_FLOAT") + cpu(T="DT_FLOAT", I="DT_DOUBLE"),
            ["CPU no longer runs it with T=float64 and I=float64, or T=float16"],
        ),
        # What an OpDef no longer allows is reported as that, and only once.
        (ROOT_OP, cpu(T=BOTH), FLOAT_ONLY, cpu(T="DT_FLOAT"), []),
        # Old nodes get a new attr's default.
        (UNTYPED, cpu(), NOW_TYPED, cpu(T=BOTH), []),
        (UNTYPED, cpu(), NOW_TYPED, cpu(T="DT_DOUBLE"), ["CPU no longer runs it"]),
    ],
)
def test_kernels_are_compared_by_what_they_run(workspace, old_ops, old, new_ops, new, expected):
    build = note(libraries=["a.so"])
    findings = review(workspace, old_ops, build + old, new_ops, build + new)["findings"]
    messages = [each["message"] for each in findings if each["rule"].startswith("kernel-")]
    assert [message.partition(", in the build")[0] for message in messages] == expected


@pytest.mark.parametrize(
    ("new", "remark"),
    [
        (note() + cpu(), "GPU kernels are not compared"),
        (note(has_gpu=True) + kernel("Other", "CPU"), "The kernels of 1 op, such as Root, are not"),
        ("", "only the base has a kernel list"),
    ],
)
def test_what_a_build_cannot_tell_is_said_and_is_no_break(workspace, new, remark):
    old = note(has_gpu=True) + cpu() + kernel("Root", "GPU")
    outcome = review(workspace, ROOT_OP, old, ROOT_OP, new, code=0)
    assert outcome["findings"] == []
    assert remark in outcome["remarks"][0]


def test_a_lost_kernel_fails_review_and_is_in_the_changelog(workspace):
    for folder in (".", "copy"):
        workspace.project(ROOT_OP, at=folder).write(f"{folder}/k.pbtxt", note() + cpu(T=BOTH))
    workspace.commit()
    workspace.write("k.pbtxt", note() + cpu(T="DT_FLOAT"))
    for base in ("--base=HEAD", "--base-dir=copy"):
        (finding,) = workspace.findings("review", base, "--kernels=k.pbtxt", code=1)
        facts = [finding[name] for name in ("rule", "subject", "hurts", "side", "line")]
        assert facts == ["kernel-removed", "CPU", ["python", "graphs"], "base", 2]
    notes = workspace.run("changelog", "--base=HEAD", "--kernels=k.pbtxt").stdout
    assert "`CPU` no longer runs it with `T=float64`." in notes
