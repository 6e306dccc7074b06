"""The registry of what can be wrong with the inputs.

It feeds `lint --rules`, the config, the manual and SARIF. Ids are stored in users' configs,
comments and baselines, so they never change.
"""

from dataclasses import dataclass
from enum import Enum


class Severity(str, Enum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"

    @property
    def rank(self) -> int:
        """0 for the most severe."""
        return list(Severity).index(self)

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity
    reason: str
    #: False where the file could not be read whole: silence would hide all that follows.
    adjustable: bool = True


RULES: dict[str, Rule] = {}


def _rule(id: str, severity: str, reason: str, *, fixed: bool = False) -> Rule:
    RULES[id] = Rule(id, Severity(severity), reason, adjustable=not fixed)
    return RULES[id]


# Reading files
UNREADABLE_FILE = _rule(
    "unreadable-file",
    "error",
    "The file is not UTF-8, is too large, holds a merge conflict, or is of the wrong kind.",
    fixed=True,
)
SYNTAX = _rule("syntax", "error", "The text is not protobuf text format with heredocs.", fixed=True)
UNKNOWN_FIELD = _rule(
    "unknown-field",
    "error",
    "A misspelt field would leave its override without effect.",
    fixed=True,
)
INVALID_VALUE = _rule(
    "invalid-value",
    "error",
    "A value does not fit its field, or a field is missing or given twice.",
    fixed=True,
)
INVALID_CONFIG = _rule(
    "invalid-config", "error", "The config has an unknown key or a wrong value.", fixed=True
)
INVALID_TEMPLATE = _rule(
    "invalid-template",
    "error",
    "A template does not compile or render, or its path is refused.",
    fixed=True,
)
INVALID_MODULE = _rule(
    "invalid-module",
    "error",
    "A module in `stubs.modules` is not valid Python, or takes a name that the package has.",
    fixed=True,
)
NEWER_SCHEMA = _rule(
    "newer-schema",
    "warning",
    "An OpList has a field or dtype that is unknown here: from a newer TensorFlow, or a typo.",
)
INVALID_OP = _rule(
    "invalid-op", "error", "An OpDef contradicts itself, or another OpDef of the same name."
)
UNREGISTRABLE_OP = _rule(
    "unregistrable-op",
    "warning",
    "TensorFlow's `ValidateOpDef` rejects this OpDef, so no library can have registered it.",
)
EMPTY_INPUT = _rule(
    "empty-input",
    "warning",
    "A layer folder without pbtxt files, or an OpList without ops, is usually the wrong path.",
)

# Files
UNKNOWN_OP = _rule(
    "unknown-op",
    "warning",
    "An ApiDef for an op that no OpList has is left out. It is misspelt, stale or early.",
)
FILE_NAME = _rule(
    "file-name",
    "warning",
    "People and TensorFlow's tools look for an op's ApiDef in `api_def_<op>.pbtxt`.",
)
DUPLICATE_OP = _rule(
    "duplicate-op",
    "error",
    "With two ApiDefs for one op in a layer, the result depends on the order of file names.",
)
MISSING_API_DEF = _rule(
    "missing-api-def", "error", "A layer listed in `lint.complete_layers` must cover every op."
)
HEREDOC_CLOSES_EARLY = _rule(
    "heredoc-closes-early",
    "warning",
    "TensorFlow ends a heredoc at any line that merely begins with the marker.",
)
INVALID_SILENCE = _rule(
    "invalid-silence", "warning", "An `apidefgen: ignore` comment must name rules that exist."
)

# Overrides
UNKNOWN_ARG = _rule(
    "unknown-arg", "error", "Args and attrs are matched by their name in the OpDef."
)
INVALID_NAME = _rule("invalid-name", "error", "Names become identifiers and file paths.")
INVALID_DEFAULT = _rule(
    "invalid-default",
    "error",
    "A default must fit the attr's type, allowed values and minimum.",
)
INVALID_ARG_ORDER = _rule(
    "invalid-arg-order", "error", "`arg_order` must list each of the op's inputs once."
)
ENDPOINT_COLLISION = _rule(
    "endpoint-collision",
    "error",
    "In any language, one name can hold only one function or namespace.",
)
PARAMETER_COLLISION = _rule(
    "parameter-collision", "error", "Two parameters, or two results, cannot share a name."
)
INVALID_ALIAS = _rule(
    "invalid-alias",
    "error",
    "An entry of `stubs.keyword_aliases` maps a keyword that is gone to a parameter that exists.",
)
REDUNDANT_OVERRIDE = _rule(
    "redundant-override",
    "note",
    "An override that changes nothing stops later edits of earlier layers from showing.",
)
RESPELT_NAME = _rule(
    "respelt-name",
    "warning",
    "A Python keyword, or a parameter called `name`, gets a trailing underscore.",
)
UNUSED_ENDPOINT = _rule(
    "unused-endpoint", "note", "An op that ends up hidden or skipped is at none of its endpoints."
)

# Deprecation
DEPRECATED_CANONICAL = _rule(
    "deprecated-canonical",
    "warning",
    "Docs call an op by its first endpoint, so a live one should come first.",
)
DEPRECATED_WITHOUT_MESSAGE = _rule(
    "deprecated-without-message",
    "warning",
    "When every endpoint is deprecated, only `deprecation_message` can say what to use.",
)
VERSION_WITHOUT_MESSAGE = _rule(
    "version-without-message",
    "warning",
    "An op with a `deprecation_version` and no message is removed without ever warning.",
)
NEGATIVE_VERSION = _rule(
    "negative-version", "error", "No `--api-version` reaches a negative `deprecation_version`."
)

# Docs
MISSING_SUMMARY = _rule(
    "missing-summary", "warning", "Indexes, search and editors describe an op by its summary."
)
MULTILINE_SUMMARY = _rule(
    "multiline-summary", "warning", "A summary is one line. The rest belongs in the description."
)
UNCLOSED_FENCE = _rule(
    "unclosed-fence", "warning", "An unclosed code fence turns the rest of the text into code."
)
UNCLOSED_FORMULA = _rule("unclosed-formula", "warning", "An unclosed formula shows as raw TeX.")
MALFORMED_LINK = _rule(
    "malformed-link", "warning", "A malformed link shows as raw Markdown in most readers."
)
RELATIVE_LINK = _rule(
    "relative-link", "warning", "A relative link leads nowhere from a docstring or a page."
)
STRAY_BACKTICK = _rule(
    "stray-backtick", "warning", "A backtick without its partner swaps code and prose after it."
)
LOST_BACKSLASH = _rule(
    "lost-backslash",
    "warning",
    "In a quoted string, the start of a TeX macro such as `\\frac` is read as a control character.",
)
INVALID_FORMULA = _rule(
    "invalid-formula", "warning", "TeX with an unknown macro or an open brace shows as its source."
)
LONG_SUMMARY = _rule(
    "long-summary", "warning", "Indexes, search and editors have room for one short sentence."
)
CIRCULAR_ADVICE = _rule(
    "circular-advice", "warning", "Advice to use a name that is itself deprecated helps nobody."
)
PYTHON_IN_SHARED_LAYER = _rule(
    "python-in-shared-layer",
    "note",
    "Every language shows the first layer's docs, so a Python example belongs in a later one.",
)

# Libraries
NO_KERNEL = _rule(
    "no-kernel",
    "warning",
    "An OpDef promises dtypes that no kernel implements, so calls fail. It needs `kernels`.",
)
STALE_OP_LIST = _rule(
    "stale-op-list",
    "warning",
    "A library's ops differ from the OpList's. Only `generate` reports it.",
    fixed=True,
)
EXAMPLE_FAILED = _rule(
    "example-failed",
    "error",
    "An example does not do what the docs show. Only `doctest` reports it.",
    fixed=True,
)
