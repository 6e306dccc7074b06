"""What a Python caller sees: names, types and signatures. Every product reads this one model."""

from apidefgen.targets.python.build import ApiOptions, build_python_api
from apidefgen.targets.python.functions import PythonApi, PythonName, PythonOp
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
