"""The API that a target gives its callers, in a form that is the same for every language."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol, TypeAlias

from apidefgen.diagnostics import as_sentence, did_you_mean, quoted
from apidefgen.errors import RunError
from apidefgen.load.inputs import Layer
from apidefgen.model.signatures import Docstring, Output, Parameter, Passing, Signature
from apidefgen.source import Location
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.symbols import OwnCode, Registration, Symbol, SymbolKind

__all__ = [
    "PYTHON",
    "Api",
    "Docstring",
    "Output",
    "Parameter",
    "Passing",
    "Path",
    "Registration",
    "Signature",
    "Spelling",
    "Symbol",
    "SymbolKind",
]

PYTHON = "python"

# A word that could be an op's name, perhaps in backticks, and is not part of a dotted name.
_OP_MENTION = re.compile(r"(?<![\w.`>])(`?)(_*[A-Z][\w>]*)\1(?![\w`]|\.\w)")

Path: TypeAlias = tuple[str, ...]


class Spelling(Protocol):
    """How a language writes the use of a symbol at one of its names. Each `Target` has one.

    The results are plain source code. A user's template for one of them may raise InputError.
    """

    def signature(self, symbol: Symbol, name: FunctionName, *, in_full: bool = False) -> str:
        """Return the declaration with its types, perhaps on several lines.

        With `in_full`, the name has its package, even if the language declares it without.
        """

    def brief(self, symbol: Symbol, name: FunctionName) -> str:
        """Return the full name and the parameters, on one line."""

    def import_line(self, symbol: Symbol, name: FunctionName) -> str:
        """Return the line that makes the name available, such as an `#include`. It may be empty."""

    def call(self, symbol: Symbol, name: FunctionName) -> str:
        """Return a call to copy, with the arguments left to fill in. It may be empty."""


@dataclass(frozen=True, eq=False)
class Api:
    """Everything that one target offers to its callers.

    A `Target` builds it from the resolved ops and, for Python, from the package's own code. Every
    product reads it, so the generated code, the pages, the editor and the review cannot disagree.
    A product never asks which language it has. It asks for one of the capabilities below.

    For example, `api.ops["MatMul"]` is that op's `Symbol`, and `api.spell(symbol.names[0])` is
    `tfops.linalg.matmul` in Python and `tfops::mat_mul` in C++.
    """

    #: The target's name in the config. Empty for the Python package, which is not listed there.
    target: str
    #: The language's name for readers, such as `C++`.
    title: str
    package: str
    #: Every op by graph name, in name order. Those without a function have no names.
    ops: Mapping[str, Symbol]
    layers: tuple[Layer, ...]
    spelling: Spelling
    #: What the language puts between the parts of a full name.
    separator: str = "."

    #: The public names that belong to no op, by dotted path. Each has one name.
    others: Mapping[str, Symbol] = field(default_factory=dict)
    #: For each further name of something in `others`, the path of its main name, the shortest.
    main_paths: Mapping[Path, Path] = field(default_factory=dict)
    #: None if the library's own code is not read.
    code: OwnCode | None = None
    registrations: Mapping[Registration, Location] = field(default_factory=dict)

    # Capabilities

    #: Whether `stubs.keyword_aliases` and `stubs.keyword_only` apply to the functions of ops.
    has_keyword_aliases: bool = False
    #: The value of `stubs.keyword_only`, if it applies.
    keyword_only: bool | Literal["warn"] = False
    #: Whether parameters and results have an `annotation`, and docs a sentence on each type.
    has_annotations: bool = False
    #: Whether a namespace is an object that callers can import.
    has_modules: bool = False
    #: Whether a manifest decides the names and signatures.
    has_manifest: bool = False
    #: Whether `migrate` can rewrite code that calls this API.
    can_migrate: bool = False
    #: The Pygments lexer for the results of `spelling`. Empty if their syntax is unknown.
    lexer: str = ""
    #: What docs write for the package, other than its name. TensorFlow's own docs write `tf`.
    package_aliases: tuple[str, ...] = ()

    @property
    def language(self) -> str:
        """Return the name by which findings and flags refer to the target."""
        return self.target or PYTHON

    @cached_property
    def by_path(self) -> dict[Path, Symbol]:
        """Return every symbol under each of its names."""
        symbols = *self.others.values(), *self.ops.values()
        return {name.path: symbol for symbol in symbols for name in symbol.names}

    @cached_property
    def namespaces(self) -> set[Path]:
        """Return the paths that have a name somewhere below them."""
        return {path[:depth] for path in self.by_path for depth in range(1, len(path))}

    def origin(self, layer: int | None) -> str:
        """Return the name of the layer at a position, or `OpDef` for None."""
        return "OpDef" if layer is None else self.layers[layer].name

    def spell(self, name: FunctionName) -> str:
        """Return a name as callers write it, such as `tfops::math::add`."""
        return self.separator.join([*self.package.split("."), *name.path])

    def spell_all(self, names: Iterable[FunctionName]) -> str:
        """Return the names as callers write them, separated by commas."""
        return ", ".join(map(self.spell, names))

    def brief(self, symbol: Symbol, name: FunctionName | None = None) -> str:
        """Return a signature on one line, by default at the canonical name. "" if there is none."""
        if not (symbol.names and symbol.signature):
            return ""
        return self.spelling.brief(symbol, name or symbol.names[0])

    def find_op(self, name: str) -> Symbol:
        """Return the selected op with this graph name or function name, or raise RunError.

        A function's name may have the package. A canonical name may lack its namespace.
        """
        ops = {op: symbol for op, symbol in self.ops.items() if symbol.is_selected}
        by_path = {str(each): symbol for symbol in ops.values() for each in symbol.names}
        by_name = {symbol.names[0].function: symbol for symbol in ops.values() if symbol.names}
        by_name |= by_path | ops
        found = by_name.get(name) or by_name.get(name.removeprefix(f"{self.package}."))
        if found is None:
            message = f"no op or {self.title} name {quoted(name)}"
            raise RunError(message, did_you_mean(name, [*ops, *by_path]))
        return found

    def deprecation_advice(self, symbol: Symbol, name: FunctionName) -> str:
        """Return Markdown that says what to use instead of a deprecated name. It may be empty."""
        op = symbol.resolved
        if op is None:
            return symbol.deprecation or ""
        sentences = []
        if op.deprecation:
            message = _OP_MENTION.sub(self._function_for, " ".join(op.deprecation.split()))
            sentences.append(as_sentence(message))
        elif replacement := symbol.replacement(name):
            sentences.append(f"Use `{self.spell(replacement)}` instead.")
        if in_op_def := op.op_def.deprecation:
            outcome = ", so every call fails" if op.op_def.is_removed else ""
            version = in_op_def.version
            sentences.append(f"TensorFlow rejects it from graph version {version}{outcome}.")
        if name.removed_in:
            sentences.append(f"API version {name.removed_in} leaves it out.")
        return " ".join(sentences)

    def _function_for(self, mention: re.Match[str]) -> str:
        """Return the best name of the function of an op that a message mentions, or the mention."""
        backtick, word = mention.groups()
        # The message has single spaces, so two characters reach the end of the word before.
        before = mention.string[max(mention.start() - 2, 0) : mention.start()].rstrip()
        # The `Switch` of "Switch to FooV2" is a verb, although there is such an op.
        is_prose = word.isalpha() and word.istitle() and before[-1:] in ".!?:" and not backtick
        symbol = self.ops.get(word)
        if is_prose or not (symbol and symbol.names):
            return mention[0]
        return f"`{self.spell(symbol.replacement(symbol.names[0]) or symbol.names[0])}`"
