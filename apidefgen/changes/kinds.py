"""The registry of the kinds of API change. Ids are stored in configs, so they never change."""

from dataclasses import dataclass

from apidefgen.rules import Severity


@dataclass(frozen=True)
class Kind:
    """A kind of change, with the severity that it normally has."""

    id: str
    severity: Severity
    meaning: str
    #: How to make the change without breaking users.
    advice: str
    #: Whether existing calls still run, but give a different result.
    is_silent: bool


KINDS: dict[str, Kind] = {}


def _kind(level: str, id: str, meaning: str, advice: str = "") -> Kind:
    severity = Severity.ERROR if level == "silent" else Severity(level)
    KINDS[id] = Kind(id, severity, meaning, advice, is_silent=level == "silent")
    return KINDS[id]


_NEW_OP = "leave this op as it is, and make the change in a new one, such as a V2"
_DEPRECATE = "keep it visible with a deprecation_message, and hide it in a later release"

PARAMETER_MOVED = _kind(
    "silent",
    "parameter-moved",
    "Parameters are in a different order.",
    "keep the order; arg_order can restore it",
)
DEFAULT_CHANGED = _kind(
    "silent",
    "default-changed",
    "A default has a different value.",
    "keep the default, and have callers pass the new value",
)
OPTIONAL_PARAMETER_INSERTED = _kind(
    "silent",
    "optional-parameter-inserted",
    "A new optional parameter comes before others.",
    "declare the new attr last in the op",
)
DEFAULT_REORDERS = _kind(
    "silent",
    "default-reorders",
    "A parameter gets a default, which moves it after other parameters.",
    "leave it required, or give the attrs after it defaults too",
)
NAME_RETARGETED = _kind(
    "silent",
    "name-retargeted",
    "A name now calls a different op.",
    "give the other op a name of its own",
)
DEFINITION_REPLACED = _kind(
    "silent",
    "definition-replaced",
    "A hand-written name now refers to another existing function, class or module.",
    "give the other definition a name of its own",
)
OUTPUT_MOVED = _kind("silent", "output-moved", "Outputs are in a different order.", _NEW_OP)
OUTPUT_RETYPED = _kind(
    "silent",
    "output-retyped",
    "An output has a different dtype or length.",
    "add a type attr whose default is the old dtype",
)

PACKAGE_RENAMED = _kind(
    "error",
    "package-renamed",
    "The package has a different name.",
    "also generate it under the old name",
)
TARGET_REMOVED = _kind(
    "error",
    "target-removed",
    "A target, or the Python package, is no longer generated.",
    "keep it in 'targets'",
)
DISTRIBUTION_RENAMED = _kind(
    "error",
    "distribution-renamed",
    "The name by which the wheel is installed has changed.",
    "keep the name, or also publish the old name with a dependency on the new one",
)
FILE_MOVED = _kind(
    "error",
    "file-moved",
    "A target's manifest changes a file's path, so includes and imports of it fail.",
    "also write a file at the old path, which forwards to the new one",
)
LIBRARY_REMOVED = _kind(
    "error",
    "library-removed",
    "One of the `libraries` is gone, but its ops are still in the OpList.",
    "keep the library, or extract the OpList again without it",
)
GRADIENT_REMOVED = _kind(
    "error",
    "gradient-removed",
    "The hand-written modules no longer register an op's gradient.",
    "keep it, because training through the op fails without it",
)
KERAS_NAME_REMOVED = _kind(
    "error",
    "keras-name-removed",
    "A class or function is no longer registered with Keras under the same name.",
    "pass the old name to register_keras_serializable, because saved models store it",
)
RAW_OPS_REMOVED = _kind(
    "error", "raw-ops-removed", "The `raw_ops` module is gone.", "keep 'stubs.raw_ops' on"
)
EXPORT_REMOVED = _kind(
    "error",
    "export-removed",
    "A public name that belongs to no op is gone, such as a wrapper, a method or a module.",
    "keep it for a release, and have it warn",
)
MADE_KEYWORD_ONLY = _kind(
    "error",
    "made-keyword-only",
    "A parameter can no longer be passed by position. It is a notice for `keyword_only: warn`.",
    "warn about it for a release first, and then accept it in a major version",
)
MADE_POSITIONAL_ONLY = _kind(
    "error",
    "made-positional-only",
    "A hand-written parameter can no longer be passed by keyword.",
    "keep accepting the keyword",
)
KIND_CHANGED = _kind(
    "error",
    "kind-changed",
    "A hand-written name is used in another way: it is now a property, async, read-only or frozen.",
    "keep it as it is, and give the new form another name",
)
BASE_REMOVED = _kind(
    "error",
    "base-removed",
    "A class no longer inherits from another, so `isinstance` and `except` miss it.",
    "keep the base, beside any new one",
)
ABSTRACT_METHOD_CHANGED = _kind(
    "error",
    "abstract-method-changed",
    "An abstract method is new or has a new parameter, which breaks subclasses.",
    "give the method a default implementation, or put the change in a new method that has one",
)
ENUM_VALUE_CHANGED = _kind(
    "error",
    "enum-value-changed",
    "A member of an enum has a different value or position.",
    "keep the values, and add new members at the end",
)
NOT_COMPARED = _kind(
    "error",
    "not-compared",
    "A hand-written declaration changed, and no rule can tell whether that breaks callers.",
    "check the change yourself, and then accept it in 'review.accept'",
)
OP_REMOVED = _kind(
    "error",
    "op-removed",
    "An op is no longer in any OpList, or TensorFlow rejects it because of its `deprecation`.",
    "keep the op registered, and deprecate it",
)
OP_SKIPPED = _kind(
    "error", "op-skipped", "An op is now `SKIP`, or is no longer selected.", _DEPRECATE
)
OP_HIDDEN = _kind("error", "op-hidden", "A visible op is now `HIDDEN`.", _DEPRECATE)
ENDPOINT_REMOVED = _kind(
    "error",
    "endpoint-removed",
    "A name of an op's function is gone.",
    "keep the old endpoint, with deprecated: true",
)
ENDPOINT_DISPLACED = _kind(
    "error",
    "endpoint-displaced",
    "A name is gone, because a later layer's endpoints replace the earlier ones.",
    "repeat the old endpoint in the new list, with deprecated: true",
)
ENDPOINT_EXPIRED = _kind(
    "error",
    "endpoint-expired",
    "A name is gone, because the API version has reached its `deprecation_version`.",
    "give it a deprecation_version above the API version",
)
PARAMETER_RENAMED = _kind(
    "error",
    "parameter-renamed",
    "A parameter has a different name. It is a notice if an alias keeps the old keyword.",
    "keep the old name; rename_to can restore it",
)
KEYWORD_ALIAS_REMOVED = _kind(
    "error",
    "keyword-alias-removed",
    "A former keyword no longer works.",
    "keep its entry in 'stubs.keyword_aliases', with the parameter's current name",
)
PARAMETER_REMOVED = _kind("error", "parameter-removed", "A parameter is gone.", _NEW_OP)
PARAMETER_RETYPED = _kind(
    "error", "parameter-retyped", "An input or attr has a different type.", _NEW_OP
)
PARAMETER_INFERRED = _kind(
    "error",
    "parameter-inferred",
    "An attr that was a parameter is now inferred from an input.",
    _NEW_OP,
)
REQUIRED_PARAMETER_ADDED = _kind(
    "error",
    "required-parameter-added",
    "There is a new parameter with no default.",
    "make it the op's last attr, with a default that keeps the old behaviour",
)
DEFAULT_REMOVED = _kind("error", "default-removed", "A default is gone.", "keep the default")
VALUES_NARROWED = _kind(
    "error", "values-narrowed", "An attr allows fewer values or dtypes.", _NEW_OP
)
MINIMUM_RAISED = _kind("error", "minimum-raised", "An attr's minimum is higher.", _NEW_OP)
LIST_CHANGED = _kind("error", "list-changed", "A tensor is now a list, or the reverse.", _NEW_OP)
REF_ADDED = _kind(
    "error",
    "ref-added",
    "An input or output is now a reference tensor, which works only in a graph.",
    _NEW_OP,
)
REF_REMOVED = _kind("error", "ref-removed", "An output is no longer a reference tensor.", _NEW_OP)
OUTPUT_ADDED = _kind("error", "output-added", "There is a new output.", _NEW_OP)
OUTPUT_REMOVED = _kind("error", "output-removed", "An output is gone.", _NEW_OP)
OUTPUT_RENAMED = _kind(
    "error",
    "output-renamed",
    "One of several results, or an output in the OpDef, has a different name.",
    "keep the old name",
)
RESULT_CLASS_RENAMED = _kind(
    "error",
    "result-class-renamed",
    "An op's result class is renamed, because an op with a similar name was added or removed.",
    "give the new op a name that differs by more than '>' and leading underscores",
)
ATTR_ADDED = _kind(
    "error",
    "attr-added",
    "A new attr has no default in the OpDef.",
    "give it a default in the OpDef that keeps the old behaviour",
)
ATTR_REMOVED = _kind(
    "error", "attr-removed", "An attr that was not a parameter is gone.", "keep it, even if unused"
)
KERNEL_REMOVED = _kind(
    "error",
    "kernel-removed",
    "A device no longer runs an op, or some of its dtypes. Both versions need `kernels`.",
    "register the kernel again, or extract both lists from one kind of build",
)
UNREVIEWED_REGISTRATION = _kind(
    "error",
    "unreviewed-registration",
    "A `REGISTER_OP` that cannot be read was edited, and no OpList shows the result.",
    "write the registration with literal strings, or update the OpList with 'apidefgen extract'",
)

DEPRECATED = _kind("warning", "deprecated", "A name now warns when it is called.")
REMOVAL_BROUGHT_FORWARD = _kind(
    "warning",
    "removal-brought-forward",
    "A name will be removed in an earlier API version than before.",
)
CANONICAL_CHANGED = _kind(
    "warning", "canonical-changed", "A different endpoint is now the canonical name."
)
STATEFULNESS_CHANGED = _kind(
    "warning", "statefulness-changed", "An op is now stateful, or is no longer stateful."
)
OPTIONAL_PARAMETER_APPENDED = _kind(
    "warning",
    "optional-parameter-appended",
    "A new optional parameter takes the position of `name`.",
)
LINT_FINDING = _kind(
    "warning", "lint-finding", "The change adds a lint warning, such as an unclosed fence."
)
TEMPLATE_CHANGED = _kind(
    "warning",
    "template-changed",
    "A template, or a manifest's `types` or `calls`, changed. Generated code is not compared.",
    "generate both versions, and compare the files",
)
VALUE_CHANGED = _kind("warning", "value-changed", "A plain constant has a different value.")
ANNOTATION_CHANGED = _kind(
    "warning", "annotation-changed", "A hand-written name or parameter has a different type."
)
API_DEF_WITHOUT_OP = _kind(
    "warning",
    "api-def-without-op",
    "A new or edited ApiDef has no op yet.",
    "it takes effect once an OpList has the op",
)

OP_ADDED = _kind("note", "op-added", "There is a new op.")
OP_UNCOVERED = _kind(
    "note",
    "op-uncovered",
    "No layer gives a new op a visibility or an endpoint.",
    "decide with 'apidefgen new OP --visibility' or '--namespace'",
)
OP_MADE_VISIBLE = _kind(
    "note", "op-made-visible", "A hidden op is now visible, or a skipped op is now generated."
)
ENDPOINT_ADDED = _kind("note", "endpoint-added", "There is a new name.")
EXPORT_ADDED = _kind("note", "export-added", "There is a new public name that belongs to no op.")
DEPRECATION_EASED = _kind(
    "note",
    "deprecation-eased",
    "A name is no longer deprecated, or will be removed later than before.",
)
OPTIONAL_PARAMETER_ADDED = _kind(
    "note", "optional-parameter-added", "A new optional parameter does not move any other."
)
KEYWORD_ONLY_LIFTED = _kind(
    "note", "keyword-only-lifted", "A parameter can now be passed by position or by keyword."
)
DEFAULT_ADDED = _kind("note", "default-added", "A parameter is now optional, and has not moved.")
VALUES_WIDENED = _kind("note", "values-widened", "An attr or input allows more values or dtypes.")
MINIMUM_LOWERED = _kind("note", "minimum-lowered", "An attr's minimum is lower.")
KERNEL_ADDED = _kind("note", "kernel-added", "A device now runs an op, or more of its dtypes.")
SOLE_OUTPUT_RENAMED = _kind("note", "sole-output-renamed", "The only output has a different name.")
DOCS_EDITED = _kind("note", "docs-edited", "The docs have changed.")
NO_EFFECT = _kind("note", "no-effect", "An edit changes nothing, or a later layer overrides it.")

#: Changes of an OpDef that also get a finding for each templated target whose callers they break.
REPORTED_FOR_EACH_TARGET = (LIST_CHANGED, OUTPUT_ADDED)
