"""The kinds of file that can be read, the limits on them, and the ways in which reading fails."""

from enum import Enum, auto

from apidefgen.diagnostics import quoted
from apidefgen.errors import RunError
from apidefgen.model.words import Word

#: This is also the limit of protobuf itself.
MAX_FILE_BYTES = 2 * 2**30
MAX_UNPACKED_BYTES = 2**30
#: An event file may have any size. These limit one record, and the traced graphs that are kept.
MAX_RECORD_BYTES = 2**30
MAX_TRACED_GRAPH_BYTES = 16 * 2**20
#: Protobuf's own limit for binary files, which we apply to text too.
MAX_NESTING = 100
#: A string attr may hold a whole compiled engine. No check needs more than its start.
MAX_STRING_ATTR_BYTES = 2**16
#: Constants of strings are kept for the paths and checkpoint keys in them, up to this size.
MAX_STRING_TENSOR_BYTES = 2**23
#: This limits the index of a checkpoint, and also all its keys once they are unpacked.
MAX_INDEX_BYTES = 2**28


class Format(Word):
    """What a file holds. All but the last two are named after their protobuf message."""

    SAVED_MODEL = "SavedModel"
    META_GRAPH = "MetaGraphDef"
    GRAPH = "GraphDef"
    RUN_METADATA = "RunMetadata"
    COST_GRAPH = "CostGraphDef"
    SHAPE_INFERENCE_RESULT = "CppShapeInferenceResult"
    HANDLE_DATA = "HandleData"
    XSPACE = "XSpace"
    EVENTS = "Events"
    FLAT_GRAPH = "FlatGraph"

    @classmethod
    def named(cls, name: str) -> "Format":
        """Return the format with a name such as `MetaGraphDef` or `meta-graph`. Raise RunError."""

        def plain(spelling: str) -> str:
            return spelling.lower().replace("_", "").replace("-", "").removesuffix("def")

        for known in cls:
            if plain(known) == plain(name):
                return known
        raise RunError(
            f"no kind of model is called {quoted(name)}", f"choose from {', '.join(cls)}"
        )


class Cause(Enum):
    """Why a file cannot be read. It decides whether the search of a folder mentions the file."""

    #: It is a damaged model.
    DAMAGED = auto()
    #: It is a model in a format that is not read here.
    UNSUPPORTED = auto()
    #: It is not a model, such as the checkpoint next to one.
    UNRELATED = auto()
    #: Its content matches no format that we know.
    UNRECOGNIZED = auto()


class UnreadableError(Exception):
    """A file cannot be read as a model. The message says what it is instead."""

    def __init__(self, message: str, suggestion: str = "", cause: Cause = Cause.DAMAGED) -> None:
        super().__init__(message)
        self.message = message
        self.suggestion = suggestion
        self.cause = cause
