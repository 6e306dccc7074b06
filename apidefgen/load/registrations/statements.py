"""Finds the registrations in a preprocessed file, and passes their calls to the builder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from apidefgen.diagnostics import quoted
from apidefgen.load.inputs import Registration
from apidefgen.load.op_checks import Problem
from apidefgen.load.registrations import shims
from apidefgen.load.registrations.builder import OpBuilder
from apidefgen.load.registrations.declarations import Outline, Scope
from apidefgen.load.registrations.dependencies import Dependencies
from apidefgen.load.registrations.dtypes import Release
from apidefgen.load.registrations.macros import ELSE, ENDIF, IF, MARKERS
from apidefgen.load.registrations.preprocessor import Preprocessor
from apidefgen.load.registrations.strings import (
    TENSORFLOW_HELPERS,
    Evaluator,
    Text,
    literal_text,
    made_at,
)
from apidefgen.load.registrations.tokens import (
    CLOSERS,
    OPENERS,
    Token,
    UnreadableError,
    closing,
    split_at,
)
from apidefgen.load.source_files import C_API, REGISTERING_WORDS, RESOURCE_HANDLE, SHIM
from apidefgen.model import Deprecation

#: How many ways there may be through the `#if`s inside one registration.
MAX_VARIANTS = 64

_FLAGS = {
    "SetIsStateful": "is_stateful",
    "SetDoNotOptimize": "is_stateful",
    "SetIsCommutative": "is_commutative",
    "SetIsAggregate": "is_aggregate",
    "SetAllowsUninitializedInput": "allows_uninitialized_input",
    "SetIsDistributedCommunication": "is_distributed_communication",
}
#: These methods take code, which does not affect the op's signature.
_INFERENCE = {"SetShapeFn", "SetTypeConstructor", "SetForwardTypeFn", "SetReverseTypeFn"}
#: We know what these mean without their definitions, which TensorFlow's own checkout may edit.
_KNOWN_FROM_TENSORFLOW = frozenset((*TENSORFLOW_HELPERS, RESOURCE_HANDLE))


class _Call(NamedTuple):
    """The macro's call or one of the method calls after it."""

    name: Token
    arguments: Sequence[Token]


class StatementReader:
    """Reads the registrations of one file and its headers."""

    def __init__(self, preprocessed: Preprocessor, release: Release) -> None:
        self._tokens = preprocessed.tokens
        self._unexpanded = preprocessed.unexpanded
        self._release = release
        self._conditions = preprocessed.macros.conditions

    def registrations(self) -> Iterator[Registration]:
        """Yield every registration. One with an `#if` inside is yielded once for each variant."""
        branches: list[Token] = []
        for index, token in enumerate(self._tokens):
            if token.text in REGISTERING_WORDS:
                yield from self._read(index, branches)
            elif token.text == IF:
                branches.append(token)
            elif token.text in MARKERS:
                branches[-1:] = [token] if token.text == ELSE else []
        for index, words in self._unexpanded.items():
            name = self._tokens[index]
            reason = f"{quoted(name.text)} registers ops, and an unknown macro or an '#if' calls it"
            used = self._dependencies.of(index, words, with_statement=True)
            yield used.unreadable("", name.location, name.location, reason)

    def _read(self, index: int, branches: list[Token]) -> Iterator[Registration]:
        """Yield a registration's variants. `branches` has the markers of the `#if`s around it."""
        if index + 1 == len(self._tokens) or self._tokens[index + 1].text != "(":
            return
        inner_markers: list[Token] = []
        variants = list(self._variants(index, inner_markers))
        if inner_markers and len({tuple(_signature_words(each)) for each in variants}) > 1:
            branches = [*branches, *inner_markers]
        conditions = frozenset(text for at in branches for text in self._conditions.get(at, ()))
        for each in self._read_variants(index, variants):
            yield replace(each, conditions=conditions) if conditions else each

    def _read_variants(self, index: int, variants: list[list[Token]]) -> Iterator[Registration]:
        start = self._tokens[index]
        for tokens in variants[:MAX_VARIANTS]:
            builder = None
            try:
                calls = _calls(tokens)
                builder = self._start(next(calls), index)
                if len(variants) > MAX_VARIANTS:
                    raise UnreadableError(start, "it has too many '#if's")
                if start.text == C_API:
                    raise UnreadableError(start, "it uses the C API")
                if start.text == SHIM:
                    shims.add_members(builder, tokens, self._outline, self._scope(index))
                for call in calls:
                    self._apply(call, builder, index)
                built = builder.build(self._release)
                assumed = _KNOWN_FROM_TENSORFLOW.intersection([token.text for token in tokens])
                yield replace(built, external_names=assumed) if assumed else built
            except UnreadableError as error:
                name, at = (builder.name, builder.location) if builder else ("", start.location)
                signatures = dict.fromkeys(tuple(_signature_words(each)) for each in variants)
                words = [word for each in signatures for word in each]
                used = self._dependencies.of(index, words + shims.MEMBERS * (start.text == SHIM))
                if start.text == C_API:  # Through its checks, it would depend on all TensorFlow.
                    used = used._replace(external_names=frozenset())
                yield used.unreadable(name, at, error.location, error.reason)

    def _start(self, call: _Call, index: int) -> OpBuilder:
        if call.name.text == SHIM:
            name = shims.op_name(call.name, call.arguments, self._outline, self._scope(index))
            return OpBuilder(name.printable, name.location, has_shape_function=True)
        if call.name.text == RESOURCE_HANDLE:
            return _resource_handle_op(call)
        name, start = self._string(call.name, call.arguments, index), call.name.location
        # A name from a macro or a constant is written earlier, perhaps in one place for all ops.
        is_here = name.location.source is start.source and name.location.offset > start.offset
        return OpBuilder(name.printable, name.location if is_here else start)

    def _apply(self, call: _Call, builder: OpBuilder, index: int) -> None:
        method, is_repeat = call.name.text, False
        if method == "Attr":
            builder.attrs.append(self._string(*call, index))
        elif method == "Input":
            builder.inputs.append(self._string(*call, index))
        elif method == "Output":
            builder.outputs.append(self._string(*call, index))
        elif method == "Doc":
            is_repeat = bool(builder.doc and builder.doc.value)
            builder.doc = self._string(*call, index)
        elif method == "SetShapeFn":
            is_repeat, builder.has_shape_function = builder.has_shape_function, True
        elif method == "Deprecated" and len(parts := split_at(",", call.arguments)) == 2:
            is_repeat = builder.deprecation is not None
            is_literal = len(parts[0]) == 1 and parts[0][0].text.isdigit()
            scope = None if is_literal else self._scope(index)
            version = Evaluator(lambda: self._outline, call.name).number(parts[0], scope)
            explanation = self._string(call.name, parts[1], index)
            builder.deprecation = Deprecation(int(version.value), explanation.printable)
        elif method in _FLAGS and not call.arguments:
            builder.flags.add(_FLAGS[method])
        elif method not in _INFERENCE:
            raise UnreadableError(call.name, f"{quoted(method)} is not a known method or macro")
        if is_repeat:
            builder.problems.append(Problem(call.name.location, f"{method} is called twice"))

    def _string(self, at: Token, tokens: Sequence[Token], index: int) -> Text:
        if len(tokens) == 1 and (text := literal_text(tokens[0])):
            return text
        # Most files have only literals, and need no outline.
        scope = None if all(token.text.endswith('"') for token in tokens) else self._scope(index)
        return Evaluator(lambda: self._outline, at).string(tokens, scope)

    def _scope(self, index: int) -> Scope | None:
        return self._outline.statement_at(index).scope

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self._tokens)

    @cached_property
    def _dependencies(self) -> Dependencies:
        return Dependencies(self._tokens, self._outline)

    def _variants(self, start: int, markers: list[Token]) -> Iterator[list[Token]]:
        """Yield a statement's tokens once for each way through its `#if`s, to just past the limit.

        The last token is the one that ended the statement, which should be a `;`. The markers of
        the `#if`s are added to `markers`, unless they are inside a shape function.
        """
        tokens = self._tokens
        pending: list[tuple[int, int, str, list[Token]]] = [(start + 1, 0, "", [tokens[start]])]
        for _ in range(MAX_VARIANTS + 1):
            if not pending:
                return
            index, depth, method, taken = pending.pop()
            while index < len(tokens):
                token, index = tokens[index], index + 1
                text = token.text
                if text in MARKERS:
                    *others, end = self._later_markers[index - 1]
                    if not (depth and method in _INFERENCE):
                        markers.append(token)
                    if text == ELSE:
                        index = end
                    elif len(pending) <= MAX_VARIANTS:
                        pending += [
                            (other + 1, depth, method, [*taken]) for other in others[:MAX_VARIANTS]
                        ]
                    continue
                taken.append(token)
                if text in OPENERS:
                    depth += 1
                elif text in CLOSERS:
                    depth -= 1
                elif not depth:
                    method = text
                if (text == ";" and not depth) or depth < 0 or text in REGISTERING_WORDS:
                    break
            yield taken

    @cached_property
    def _later_markers(self) -> dict[int, list[int]]:
        """Map the index of an `IF` to those of its `ELSE`s and `ENDIF`, and others to the last."""
        later: dict[int, list[int]] = {}
        groups: list[list[int]] = [[]]
        for index, token in enumerate(self._tokens):
            if token.text in MARKERS:
                later[index] = [index + 1]  # A macro may have dropped the rest of its group.
                if token.text == IF:
                    groups.append([])
                groups[-1].append(index)
            if token.text == ENDIF and len(groups) > 1:
                first, *others = groups.pop()
                later |= {first: others} | {other: [index] for other in others}
        return later


def _resource_handle_op(call: _Call) -> OpBuilder:
    """Start the op of `REGISTER_RESOURCE_HANDLE_OP(Type)`, which returns a handle to a `Type`."""
    at, type_name = call.name, "".join(token.text for token in call.arguments)
    return OpBuilder(
        f"{type_name}HandleOp",
        at.location,
        attrs=[made_at(at, f"{name}: string = ''") for name in ("container", "shared_name")],
        outputs=[made_at(at, "resource: resource")],
        has_shape_function=True,
    )


def _calls(tokens: Sequence[Token]) -> Iterator[_Call]:
    """Yield the calls of `REGISTER_OP(...).Method(...);`. Raise UnreadableError at other code."""
    index = 0
    while True:
        is_call = index + 1 < len(tokens) and tokens[index + 1].text == "("
        end = closing(tokens, index + 1) if is_call else len(tokens)
        if end == len(tokens):
            raise UnreadableError(tokens[min(index, end - 1)], "expected a complete call here")
        yield _Call(tokens[index], tokens[index + 2 : end])
        following = tokens[min(end + 1, len(tokens) - 1)]
        if following.text == ";":
            return
        if following.text != ".":
            raise UnreadableError(following, f"expected '.' or ';', not {quoted(following.text)}")
        index = end + 2


def _signature_words(tokens: Sequence[Token]) -> Iterator[str]:
    """Yield the words of a registration, without those of its shape function."""
    index = 0
    while index < len(tokens):
        if index + 1 < len(tokens) and tokens[index + 1].text in _INFERENCE:
            index = closing(tokens, index + 2)
        else:
            yield tokens[index].text
        index += 1
