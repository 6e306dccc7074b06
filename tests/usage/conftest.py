import json

import pytest

import apidefgen
from apidefgen.usage.runtimes import table


@pytest.fixture(scope="session")
def models(test_data):
    return test_data / "models"


@pytest.fixture(scope="session")
def expected(models):
    return lambda name: json.loads((models / "expected" / f"{name}.json").read_text())


@pytest.fixture(scope="session")
def installed_ops(tf, tmp_path_factory):
    """The ops of the installed TensorFlow, without the runtime's own, as `extract` gives them."""
    from tensorflow.core.framework import op_def_pb2
    from tensorflow.python.client import pywrap_tf_session as session

    everything = op_def_pb2.OpList.FromString(session.TF_GetBuffer(session.TF_GetAllOpList()))
    public = op_def_pb2.OpList(op=[op for op in everything.op if not op.name.startswith("_")])
    path = tmp_path_factory.mktemp("installed") / "ops.pb"
    path.write_bytes(public.SerializeToString())
    return apidefgen.load_api(path)


@pytest.fixture(scope="session")
def release(tf):
    """The built-in runtime of the installed TensorFlow."""
    if (name := table.minor_release(tf.__version__)) not in table.releases():
        pytest.skip(f"TensorFlow {tf.__version__} is not among the built-in runtimes")
    return name
