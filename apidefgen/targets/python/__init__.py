"""The Python target: the names, types and signatures from which the package and site are made."""

from apidefgen.targets.python.build import build_python_api
from apidefgen.targets.python.functions import ApiOptions, PythonApi, PythonName, PythonOp
from apidefgen.targets.python.signature import Output, Parameter, Signature

__all__ = [
    "ApiOptions",
    "Output",
    "Parameter",
    "PythonApi",
    "PythonName",
    "PythonOp",
    "Signature",
    "build_python_api",
]
