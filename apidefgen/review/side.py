"""What a review needs to know of its base and its head."""

from typing import Protocol

from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics
from apidefgen.load.inputs import Inputs
from apidefgen.targets.python import PythonApi


class Side(Protocol):
    """A project, which lies in a room above this one."""

    @property
    def settings(self) -> Settings: ...
    @property
    def inputs(self) -> Inputs: ...
    @property
    def python(self) -> PythonApi: ...
    @property
    def unselected_python(self) -> PythonApi: ...
    @property
    def python_diagnostics(self) -> Diagnostics: ...
