"""What can be wrong with a model. Ids appear in JSON, so they never change."""

from apidefgen.rules import Rule, Severity

UNKNOWN_OP = Rule("unknown-graph-op", Severity.ERROR, "No OpList has the node's op.")
MISSING_ATTR = Rule("missing-attr", Severity.ERROR, "The node lacks an attr that has no default.")
INVALID_ATTR = Rule(
    "invalid-attr",
    Severity.ERROR,
    "A value or dtype is of the wrong type, is not allowed, or is below the attr's minimum.",
)
REMOVED_OP = Rule(
    "removed-op",
    Severity.ERROR,
    "The graph was produced at or after the version in which the op was removed.",
)
GRAPH_VERSION = Rule(
    "graph-version",
    Severity.ERROR,
    "The graph's `min_consumer` or `bad_consumers` rules the runtime out.",
)
INVALID_INPUT = Rule(
    "invalid-input",
    Severity.ERROR,
    "An input is missing, surplus, of the wrong dtype or part of a cycle.",
)
DUPLICATE_NODE = Rule("duplicate-node", Severity.ERROR, "Two nodes have one name.")
UNKNOWN_ATTR = Rule(
    "unknown-attr",
    Severity.WARNING,
    "The op has no such attr. TensorFlow 2.21 ignores it, and older runtimes refuse the graph.",
)
COST_WITHOUT_GRAPH = Rule(
    "cost-without-graph",
    Severity.WARNING,
    "A cost graph names no ops, and no graph that was given has its nodes.",
)

RULES = (
    UNKNOWN_OP,
    MISSING_ATTR,
    INVALID_ATTR,
    REMOVED_OP,
    GRAPH_VERSION,
    INVALID_INPUT,
    DUPLICATE_NODE,
    UNKNOWN_ATTR,
    COST_WITHOUT_GRAPH,
)
