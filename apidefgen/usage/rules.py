"""The problems that `usage` reports. Their ids appear in JSON, so they never change."""

from apidefgen.rules import Rule, Severity

RULES: list[Rule] = []


def _rule(id: str, severity: str, reason: str) -> Rule:
    RULES.append(Rule(id, Severity(severity), reason))
    return RULES[-1]


# Loading
UNKNOWN_OP = _rule("unknown-graph-op", "error", "The runtime does not have the node's op.")
MISSING_ATTR = _rule("missing-attr", "error", "The node lacks an attr that has no default.")
INVALID_ATTR = _rule(
    "invalid-attr",
    "error",
    "A value or dtype has the wrong type, is not allowed, or is below the attr's minimum.",
)
UNKNOWN_ATTR = _rule(
    "unknown-attr",
    "warning",
    "The op has no such attr. This is an error on the old releases that reject it.",
)
REMOVED_OP = _rule(
    "removed-op",
    "error",
    "The graph was produced at or after the version in which the op was removed.",
)
GRAPH_VERSION = _rule(
    "graph-version", "error", "The graph's `min_consumer` or `bad_consumers` excludes the runtime."
)
INVALID_INPUT = _rule(
    "invalid-input",
    "error",
    "An input is missing, extra, out of order, of the wrong dtype or part of a cycle.",
)
DUPLICATE_NODE = _rule("duplicate-node", "error", "Two nodes have the same name.")
INVALID_NODE = _rule(
    "invalid-node",
    "error",
    "A node's name, device, colocation or `_output_shapes` is not valid.",
)
DUPLICATE_FUNCTION = _rule(
    "duplicate-function", "error", "A function has the name of another function, or of an op."
)
RUNTIME_NEEDED = _rule(
    "runtime-needed",
    "error",
    "The model has ops of TensorFlow's own that could not be checked without `--runtime`.",
)

# SavedModels
INVALID_SAVED_MODEL = _rule(
    "invalid-saved-model",
    "error",
    "A loader cannot read the file, or it lacks the tags, or names a tensor that does not exist.",
)
MISSING_FILE = _rule(
    "missing-file", "error", "A SavedModel's folder lacks its variables or an asset."
)
INVALID_CHECKPOINT = _rule(
    "invalid-checkpoint",
    "error",
    "A SavedModel's variables are damaged or truncated, or do not fit its graph.",
)

# Running
UNFED_PLACEHOLDER = _rule(
    "unfed-placeholder",
    "error",
    "A signature or the loader needs a placeholder that nothing feeds.",
)
UNINITIALIZED_STATE = _rule(
    "uninitialized-state",
    "error",
    "The model reads a variable, table or iterator that nothing restores or initializes.",
)
MISSING_KERNEL = _rule(
    "missing-kernel", "error", "No kernel runs the node with its dtypes on the device."
)
MISSING_FUNCTION = _rule(
    "missing-function", "error", "The node calls a function that is not in the library."
)
PYTHON_CALLBACK = _rule(
    "python-callback", "error", "The node calls Python code, which is not stored in the model."
)

# Portability and trust
UNAVAILABLE_DEVICE = _rule(
    "unavailable-device",
    "warning",
    "The node is pinned to a device that the runtime lacks. In the main graph of a SavedModel, "
    "this is an error for the C++ loader.",
)
FILE_OUTSIDE_MODEL = _rule(
    "file-outside-model", "warning", "The model needs a file that is not one of its assets."
)
CHANNELS_FIRST = _rule(
    "channels-first",
    "warning",
    "A convolution or pooling has its channels first, which most CPU kernels reject.",
)
INCOMPATIBLE_XLA_MODULE = _rule(
    "incompatible-xla-module",
    "warning",
    "An `XlaCallModule` was built for another platform, or in a newer format.",
)
EXTERNAL_ACCESS = _rule(
    "external-access",
    "warning",
    "The node uses files or the network, outside the model's save, restore and asset code.",
)

# Profiles
COST_WITHOUT_GRAPH = _rule(
    "cost-without-graph",
    "warning",
    "A cost graph names no ops, and none of the given graphs has its nodes.",
)
UNJOINED_RUN = _rule(
    "unjoined-run", "note", "Graphs were given with a run, but none has most of the run's nodes."
)
