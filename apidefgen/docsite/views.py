"""What the docs templates see. Users' templates depend on these names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.docsite.sources import SourceLink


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


@dataclass(frozen=True)
class OpView:
    name: str
    namespace: Link
    summary: Markup
    description: Markup
    signature: Markup
    import_line: Markup
    #: The canonical one first.
    names: Sequence[NameView]
    is_hidden: bool
    is_deprecated: bool
    is_stateful: bool
    needs_graph: bool
    inputs: Sequence[MemberView]
    attrs: Sequence[MemberView]
    #: The attrs that are no parameters, since the inputs determine them.
    inferred_attrs: Sequence[str]
    #: The docs of those of them that have any.
    inferred_docs: dict[str, Markup]
    outputs: Sequence[MemberView]
    result_class: str
    #: For each field, the latest step first.
    origins: dict[str, list[StepView]]


class EntryView(NamedTuple):
    """A row of an index."""

    link: Link
    #: The op's other name: its Python name in a list of ops, and the reverse.
    other_name: str
    #: The summary, or for a deprecated name what to use instead.
    text: Markup
    is_deprecated: bool


class SectionView(NamedTuple):
    title: str
    anchor: str
    entries: Sequence[EntryView]


class NamespaceView(NamedTuple):
    link: Link
    size: int
    #: Its first few functions.
    examples: Sequence[str]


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
