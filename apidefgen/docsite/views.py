"""What the docs templates see. Users' templates depend on these names.

A field named `only` is an HTML attribute that limits an element to some languages. It is empty if
the element is the same in all of them. Fields that have one value are the first language's.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.docsite.sources import SourceLink
from apidefgen.docsite.variants import EVERY_LANGUAGE, Variants
from apidefgen.targets.kernel_docs import KernelDocs


class Link(NamedTuple):
    """A link's text and its relative address."""

    label: str
    url: str


class Turn(NamedTuple):
    """The pages before and after a page."""

    previous: Link | None
    next: Link | None


class MemberFacts(NamedTuple):
    """The facts about a parameter or output that depend on the language."""

    #: Source code. Empty for a required parameter, and for an output.
    default: str
    #: Empty unless it differs from the name in this language.
    graph_name: str
    #: Keywords that it used to have, and still accepts with a warning.
    former_names: Sequence[str] = ()
    #: The release that added it, if it is newer than its op.
    since: Link | None = None


class MemberView(NamedTuple):
    """A parameter or an output of an op."""

    name: str
    anchor: str
    type_sentence: Markup
    description: Markup
    #: Its name in the selected language.
    label: Markup
    #: Its annotation in each language, with a note if it is keyword-only.
    types: Markup
    #: Empty if there is nothing to say in any language.
    facts: Variants[MemberFacts]


class NameView(NamedTuple):
    """One of an op's names in one language."""

    #: With the package.
    name: str
    is_deprecated: bool
    advice: Markup
    #: The first API version that does not have it, or 0.
    removed_in: int


class ValueView(NamedTuple):
    """A value that a layer gave to a field, in a readable form."""

    value: Markup
    layer: str
    source: SourceLink
    is_overridden: bool


class FieldView(NamedTuple):
    """A field of an ApiDef, with every value that it had."""

    #: In plain words, such as "Default of `axis`".
    title: Markup
    #: The latest first.
    values: Sequence[ValueView]


class GradientView(NamedTuple):
    """What the package's own code registers as an op's gradient."""

    has_gradient: bool
    #: The registration, which may say that there is no gradient. None if nothing is registered.
    source: SourceLink | None


class UsageView(NamedTuple):
    """How to call an op in one language."""

    only: Markup
    is_python: bool
    namespace: Link
    signature: Markup
    #: What to copy: the import and a call. Empty if the package has no name for the op.
    call: Markup
    #: The canonical one first.
    names: Sequence[NameView]
    is_hidden: bool
    #: The page of the language's hidden ops, if this is one of them.
    hidden_url: str
    is_deprecated: bool
    #: Its function in `raw_ops`, if the package has that module.
    raw_name: str
    #: The release that added it, if that is known.
    since: Link | None
    #: The hand-written functions and classes that call it, and not through other public ones.
    wrappers: Sequence[Link]
    #: Those that call it through the wrappers, or are deprecated.
    other_callers: Sequence[Link]
    #: The further names under which hand-written modules export it.
    exports: Sequence[str]
    #: None if that is not known.
    gradient: GradientView | None


class MissingView(NamedTuple):
    """A language in which an op has no function."""

    only: Markup
    language: str
    #: A clause, such as "it works on reference tensors".
    reason: str


class OpView(NamedTuple):
    """An op, in those languages whose layers give it the same docs and parameter order."""

    only: Markup
    #: What its anchors start with. Empty for the first of a page's views.
    prefix: str
    name: str
    summary: Markup
    description: Markup
    usages: Sequence[UsageView]
    #: Such as `hidden` and `stateful`.
    badges: Variants[Sequence[str]]
    #: Whether TensorFlow rejects it. Such an op is deprecated too.
    is_removed: bool
    is_stateful: bool
    needs_graph: bool
    #: Whether it has outputs, and is known to have no shape function.
    lacks_shape_function: bool
    inputs: Sequence[MemberView]
    attrs: Sequence[MemberView]
    #: The attrs that are not parameters, because the inputs determine them.
    inferred_attrs: Sequence[str]
    #: The docs of those inferred attrs that have any.
    inferred_docs: dict[str, Markup]
    outputs: Sequence[MemberView]
    #: Python's named tuple, if the op has several outputs.
    result_class: str
    #: Which device runs which dtype. None unless the project has a list of kernels.
    kernels: KernelDocs | None
    #: Which layer set what, in each language. Empty if everything is from `source`.
    field_variants: Variants[FieldView]
    #: Its `REGISTER_OP`. None if the op was not read from its source.
    source: SourceLink | None


class DocumentedItem(NamedTuple):
    """A parameter, result, exception or attribute of hand-written code."""

    #: Empty for a result that has no name.
    name: str
    #: Empty if there is nothing to link to.
    anchor: str
    annotation: str
    description: Markup
    default: str = ""


class ObjectView(NamedTuple):
    """A hand-written function, class, method or property."""

    name: str
    #: Such as `class` or `static method`.
    kind: str
    summary: Markup
    description: Markup
    #: Empty for what cannot be called.
    signature: Markup
    #: What to use instead. None if it is not deprecated.
    deprecation: Markup | None
    #: By heading, such as `Parameters` and `Raises`. None of the lists is empty.
    sections: Mapping[str, Sequence[DocumentedItem]]
    #: Why the code may differ from what the page says. Empty if it is certain.
    unreadable: str
    #: The base class that defines an inherited member. A private class has no address.
    inherited_from: Link | None
    #: The code whose docstring it shows, because it has none of its own.
    docs_from: Link | None


class EntryNames(NamedTuple):
    """The names and labels that are shown after the link in a row of an index."""

    #: An op's function, a function's op, or the namespace of hand-written code.
    other_name: str
    #: Such as `hidden` and `deprecated`.
    badges: Sequence[str]


class EntryView(NamedTuple):
    """A row of an index."""

    link: Link
    #: The summary or, for a deprecated name, what to use instead.
    text: Markup
    #: The other name and the badges, in each language that shows the row.
    variants: Variants[EntryNames]
    is_removed: bool
    #: True only in a list that mixes public and hidden ops.
    is_hidden: bool = False
    only: Markup = EVERY_LANGUAGE


class SectionView(NamedTuple):
    """The rows of an index that start with one letter."""

    title: str
    anchor: str
    entries: Sequence[EntryView]


class NamespaceView(NamedTuple):
    """A namespace in a list of namespaces."""

    link: Link
    #: The number of its functions and classes.
    size: int
    #: Its first few names.
    examples: Sequence[str]
    #: Whether all its names are deprecated.
    is_deprecated: bool
    class_count: int = 0


class ChangeView(NamedTuple):
    """What a release changed about one op or hand-written name."""

    #: Its url is empty if there is no such page today.
    link: Link
    anchor: str
    text: Markup
    #: The calls. Each is empty if there is no function, and both are if they are the same.
    before: str
    after: str
    #: Whether existing calls still run, but do something else.
    is_silent: bool
    #: Whether `apidefgen migrate` can update existing calls.
    is_migratable: bool


class ReleaseView(NamedTuple):
    """What one release changed in one language."""

    link: Link
    #: Whether there is no earlier release to compare it with.
    is_first: bool
    #: False if the language was added in a later release.
    has_language: bool
    #: By heading, such as `Breaking`.
    sections: Mapping[str, Sequence[ChangeView]]


class TabView(NamedTuple):
    """A language in the row of tabs."""

    #: The target's name, under which the reader's choice is stored.
    name: str
    label: str
    #: Empty if the tab switches the content of the same page.
    url: str = ""
    is_current: bool = False


class PageView(NamedTuple):
    """The template variables that every page has."""

    title: str
    package: str
    #: The path to the reference's root: empty, or ending in a slash.
    root: str
    #: What follows a folder in a link: `index.html`, or nothing.
    index_name: str
    home_url: str
    all_ops_url: str
    #: These three are empty if the page does not exist.
    deprecated_url: str
    hidden_url: str
    changes_url: str
    #: Whether the package has every op in `raw_ops` too.
    has_raw_ops: bool
    #: The label of the language, such as `C++`.
    language: str
    is_python: bool
    #: The full name of the namespace of hidden ops, or "".
    hidden_namespace: str
    #: The row of language tabs. Empty if the project has one language.
    tabs: Markup
    #: For a page that has a part for each language: that part's attribute and anchor prefix.
    only: Markup = EVERY_LANGUAGE
    prefix: str = ""
    #: The neighbors of a function in its namespace, of a namespace, or of a release.
    turns: Variants[Turn] = ()
