"""The registry of lint rules.

`lint --rules`, the config, the manual and SARIF all read it. Ids are stored in users' configs,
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
        """Return the position in order of severity: 0 for an error, 2 for a note."""
        return list(Severity).index(self)

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Rule:
    """A kind of finding, with its default severity and the reason that it is reported."""

    id: str
    severity: Severity
    reason: str
    #: Whether users can change its severity, silence it or put it in a baseline. It is false for
    #: errors that leave part of the input unchecked.
    adjustable: bool = True


RULES: dict[str, Rule] = {}


def _rule(id: str, severity: str, reason: str, *, fixed: bool = False) -> Rule:
    """Register a rule and return it. Users cannot change a `fixed` rule's severity."""
    RULES[id] = Rule(id, Severity(severity), reason, adjustable=not fixed)
    return RULES[id]


# Reading files
UNREADABLE_FILE = _rule(
    "unreadable-file",
    "error",
    "The file is not UTF-8, is too large, has a merge conflict, or is the wrong kind of file.",
    fixed=True,
)
SYNTAX = _rule("syntax", "error", "The text is not protobuf text format with heredocs.", fixed=True)
UNKNOWN_FIELD = _rule(
    "unknown-field",
    "error",
    "A misspelled field would have no effect.",
    fixed=True,
)
INVALID_VALUE = _rule(
    "invalid-value",
    "error",
    "A value has the wrong type, or a field is missing or given twice.",
    fixed=True,
)
INVALID_CONFIG = _rule(
    "invalid-config", "error", "The config has an unknown key or a wrong value.", fixed=True
)
INVALID_TEMPLATE = _rule(
    "invalid-template",
    "error",
    "A template does not compile or render, or its output path is not allowed.",
    fixed=True,
)
INVALID_MODULE = _rule(
    "invalid-module",
    "error",
    "A module of yours is not valid Python, cannot be imported, or reuses a generated name.",
    fixed=True,
)
UNKNOWN_NAME = _rule(
    "unknown-name",
    "error",
    "A module of yours imports, uses or exports a name that the package does not have.",
    fixed=True,
)
INVALID_CALL = _rule(
    "invalid-call",
    "error",
    "A module of yours calls an op's function with arguments that it does not take.",
    fixed=True,
)
UNKNOWN_GRADIENT_OP = _rule(
    "unknown-gradient-op",
    "warning",
    "A module registers a gradient for an op that no OpList has. It is TensorFlow's, or a typo.",
)
NEWER_SCHEMA = _rule(
    "newer-schema",
    "warning",
    "An OpList has an unknown field or dtype. It is from a newer TensorFlow, or is a typo.",
)
INVALID_OP = _rule(
    "invalid-op", "error", "An OpDef contradicts itself, or another OpDef of the same name."
)
UNREADABLE_REGISTRATION = _rule(
    "unreadable-registration",
    "warning",
    "A `REGISTER_OP` cannot be read without compiling it, so its op comes from the OpList, if any.",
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
    "An ApiDef is ignored if no OpList has its op. The name may be misspelled or out of date.",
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
    "TensorFlow ends a heredoc at any line that starts with the marker, even if text follows.",
)
INVALID_SILENCE = _rule(
    "invalid-silence", "warning", "An `apidefgen: ignore` comment must name rules that exist."
)

# Overrides
UNKNOWN_ARG = _rule(
    "unknown-arg", "error", "Args and attrs are matched by their name in the OpDef."
)
INVALID_NAME = _rule(
    "invalid-name", "error", "A name must be usable as an identifier and a file name."
)
INVALID_DEFAULT = _rule(
    "invalid-default",
    "error",
    "A default must match the attr's type, allowed values and minimum.",
)
INVALID_ARG_ORDER = _rule(
    "invalid-arg-order", "error", "`arg_order` must list each of the op's inputs once."
)
ENDPOINT_COLLISION = _rule(
    "endpoint-collision",
    "error",
    "Two functions, or a function and a namespace, cannot have the same name.",
)
PARAMETER_COLLISION = _rule(
    "parameter-collision", "error", "Two parameters, or two results, cannot share a name."
)
INVALID_ALIAS = _rule(
    "invalid-alias",
    "error",
    "An entry of `stubs.keyword_aliases` must map a former keyword to an existing parameter.",
)
REDUNDANT_OVERRIDE = _rule(
    "redundant-override",
    "note",
    "An override that changes nothing today will hide future edits to the earlier layers.",
)
RESPELT_NAME = _rule(
    "respelt-name",
    "warning",
    "A Python keyword, or a parameter called `name`, gets a trailing underscore.",
)
WINDOWS_RESERVED_NAME = _rule(
    "windows-reserved-name",
    "warning",
    "Windows cannot create or check out a file or folder with a name such as `aux` or `con`.",
)
UNUSED_ENDPOINT = _rule(
    "unused-endpoint", "note", "The endpoints of a hidden or skipped op are not generated."
)

# Deprecation
DEPRECATED_CANONICAL = _rule(
    "deprecated-canonical",
    "warning",
    "Docs name an op by its first endpoint, so that one should not be deprecated.",
)
DEPRECATED_WITHOUT_MESSAGE = _rule(
    "deprecated-without-message",
    "warning",
    "When every endpoint is deprecated, only `deprecation_message` can say what to use.",
)
VERSION_WITHOUT_MESSAGE = _rule(
    "version-without-message",
    "warning",
    "An op with a `deprecation_version` and no message is removed without a warning.",
)
NEGATIVE_VERSION = _rule(
    "negative-version", "error", "A negative `deprecation_version` never takes effect."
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
    "relative-link", "warning", "A relative link does not work in a docstring or on the site."
)
STRAY_BACKTICK = _rule(
    "stray-backtick", "warning", "An unmatched backtick swaps code and prose in the text after it."
)
UNKNOWN_PARAMETER = _rule(
    "unknown-parameter",
    "warning",
    "A docstring documents a parameter that its function does not have.",
)
LOST_BACKSLASH = _rule(
    "lost-backslash",
    "warning",
    "In a quoted string, the start of a TeX macro such as `\\frac` is read as a control character.",
)
DOUBLED_BACKSLASH = _rule(
    "doubled-backslash",
    "warning",
    "TeX reads a doubled backslash as a line break. A heredoc needs no escapes.",
)
INVALID_FORMULA = _rule(
    "invalid-formula", "warning", "TeX with an unknown macro or an open brace shows as raw TeX."
)
LONG_SUMMARY = _rule(
    "long-summary", "warning", "Indexes, search and editors have room for one short sentence."
)
CIRCULAR_ADVICE = _rule(
    "circular-advice", "warning", "A deprecation message should not recommend a deprecated name."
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
    "An OpDef allows dtypes that no kernel implements. Only checked if `kernels` is set.",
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

#: After an error of these rules, part of a file is unread, so what is missing proves nothing.
STOP_READING = {
    rule.id for rule in (UNREADABLE_FILE, SYNTAX, UNKNOWN_FIELD, INVALID_VALUE, INVALID_OP)
}
