"""The files that a released `extract` wrote still open, with nothing lost."""

import pytest

from apidefgen.extract.records import records_in
from apidefgen.load.kernels import read_kernel_list
from apidefgen.load.op_lists import read_op_list
from tests.support import ROOT

RELEASED = ROOT / "tests/released/extract"


@pytest.mark.parametrize("name", ["ops.pbtxt", "ops.pb"])
def test_op_list(name):
    file = read_op_list(name, (RELEASED / name).read_bytes())
    assert file.diagnostics == ()
    scale, counter = file.ops
    assert (scale.name, scale.summary) == ("Acme>Scale", "Scales a tensor by a factor, ±1 ulp.")
    assert [(arg.name, arg.type_attr, arg.description) for arg in scale.inputs] == [
        ("x", "T", "The input.")
    ]
    assert scale.attrs["T"].allowed == ("DT_FLOAT", "DT_DOUBLE", "DT_INT32")
    assert scale.attrs["factor"].default.items == (1.5,)
    assert scale.attrs["mode"].allowed == (b"fast", b"exact")
    assert (counter.is_stateful, counter.deprecation) == (True, (9000, "Use Range."))
    assert (counter.outputs[0].number_attr, counter.attrs["N"].minimum) == ("N", 1)


def test_the_record_of_the_library():
    (record,) = records_in((RELEASED / "ops.pbtxt").read_bytes())
    assert (record.name, record.tensorflow) == ("libacme.so", "2.22.1")
    assert (len(record.sha256), record.ops) == (64, ("Acme>Scale", "Counter"))


@pytest.mark.parametrize("name", ["kernels.pbtxt", "kernels.pb"])
def test_kernels(name):
    file = read_kernel_list(name, (RELEASED / name).read_bytes())
    assert file.diagnostics == ()
    assert file.kernel_list.build.description == "the build of libacme.so for TensorFlow 2.22.1"
    kernels = {
        op: [(kernel.device, *kernel.constraints["T"]) for kernel in kernels]
        for op, kernels in file.kernel_list.kernels.items()
    }
    assert kernels == {
        "Acme>Scale": [("CPU", "DT_FLOAT"), ("CPU", "DT_DOUBLE"), ("GPU", "DT_FLOAT")],
        "Counter": [],
    }
