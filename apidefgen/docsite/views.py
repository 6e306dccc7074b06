"""What the docs templates see. Users' templates depend on these names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.docsite.sources import SourceLink
from apidefgen.targets.python.kernel_docs import KernelDocs


class Link(NamedTuple):
    label: str
    url: str


class MemberView(NamedTuple):
    name: str
    anchor: str
    annotation: str
    #: Python source. Empty for a required parameter, and for an output.
    default: str
    #: Empty unless it differs from the Python name.
    graph_name: str
    type_sentence: Markup
    description: Markup
    is_keyword_only: bool = False
    #: Keywords that it used to have, and still answers to with a warning.
    former_names: Sequence[str] = ()
    #: The release that brought it, if it is newer than its op.
    since: Link | None = None


class NameView(NamedTuple):
    #: With the package.
    name: str
    is_deprecated: bool
    advice: Markup
    #: The first API version that leaves it out, or 0.
    removed_in: int


class StepView(NamedTuple):
    value: str
    layer: str
    source: SourceLink
    is_overridden: bool


class ValueView(NamedTuple):
    """A value that a layer gave to a field, in a form for people."""

    value: Markup
    layer: str
    source: SourceLink
    is_overridden: bool


class FieldView(NamedTuple):
    #: In plain words, such as "Default of `axis`".
    title: Markup
    #: The latest first.
    values: Sequence[ValueView]


@dataclass(frozen=True)
class OpView:
    name: str
    namespace: Link
    summary: Markup
    description: Markup
    signature: Markup
    import_line: Markup
    #: The import, and a call with the required arguments by name.
    call: Markup
    #: The canonical one first.
    names: Sequence[NameView]
    is_hidden: bool
    is_deprecated: bool
    #: Whether TensorFlow refuses it. Such an op is deprecated too.
    is_removed: bool
    is_stateful: bool
    needs_graph: bool
    #: The release that brought it, if that is on record.
    since: Link | None
    inputs: Sequence[MemberView]
    attrs: Sequence[MemberView]
    #: The attrs that are no parameters, since the inputs determine them.
    inferred_attrs: Sequence[str]
    #: The docs of those of them that have any.
    inferred_docs: dict[str, Markup]
    outputs: Sequence[MemberView]
    result_class: str
    #: Which device runs which dtype. None unless the project has a list of kernels.
    kernels: KernelDocs | None
    #: Which layer set what.
    fields: Sequence[FieldView]
    _origins: Callable[[], dict[str, list[StepView]]]

    @cached_property
    def origins(self) -> dict[str, list[StepView]]:
        """The same as `fields`, in an ApiDef's terms: for each field, the latest step first."""
        return self._origins()


class EntryView(NamedTuple):
    """A row of an index."""

    link: Link
    #: The op's other name: its Python name in a list of ops, and the reverse.
    other_name: str
    #: The summary, or for a deprecated name what to use instead.
    text: Markup
    is_deprecated: bool
    is_removed: bool = False
    #: True only in a list that mixes public and hidden ops.
    is_hidden: bool = False


class SectionView(NamedTuple):
    title: str
    anchor: str
    entries: Sequence[EntryView]


class NamespaceView(NamedTuple):
    link: Link
    size: int
    #: Its first few functions.
    examples: Sequence[str]
    #: Whether all its functions are.
    is_deprecated: bool


class ChangeView(NamedTuple):
    """What a release changed about one op."""

    #: Its url is empty if the op has no page today.
    link: Link
    text: Markup
    #: The calls. Each is empty if there is no function, and both are if they are the same.
    before: str
    after: str


class ReleaseView(NamedTuple):
    link: Link
    #: Whether it has no earlier one to be compared with.
    is_first: bool
    #: By heading, such as `Breaking`.
    sections: Mapping[str, Sequence[ChangeView]]


@dataclass(frozen=True)
class PageView:
    """What every page has."""

    title: str
    package: str
    #: The way to the reference's root: empty, or ending in a slash.
    root: str
    #: What follows a folder in a link: `index.html`, or nothing.
    index_name: str
    home_url: str
    all_ops_url: str
    #: Empty where the page does not exist.
    deprecated_url: str
    hidden_url: str
    changes_url: str
    #: Whether the package has every op in `raw_ops` too.
    has_raw_ops: bool
    #: The neighbours of an op in its namespace, of a namespace, or of a release.
    previous: Link | None
    next: Link | None
