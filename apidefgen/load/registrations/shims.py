"""Reads `REGISTER_TF_OP_SHIM(Kernel)`, with which one class serves TensorFlow and TensorFlow Lite.

`Kernel` derives from `TfOpKernel<Op>`, and the static members of `Op` define the op.
"""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import TypeVar

from apidefgen.diagnostics import quoted
from apidefgen.load.registrations.builder import OpBuilder
from apidefgen.load.registrations.declarations import Kind, Outline, Scope, name_path
from apidefgen.load.registrations.strings import Evaluator, Text
from apidefgen.load.registrations.tokens import Token, UnreadableError

#: The members of `Op` that the registration uses.
MEMBERS = ["OpName", "kOpName", "kDoc", "Attrs", "Inputs", "Outputs"]

_MAX_BASES = 20
_Value = TypeVar("_Value")


def op_name(at: Token, kernel: Sequence[Token], outline: Outline, scope: Scope | None) -> Text:
    """Return the name of a kernel class's op."""
    op = _OpClass(at, kernel, outline, scope)
    if op.has("function", "OpName"):
        return op.member("function", "OpName", op.evaluator.string)
    return op.member("variable", "kOpName", op.evaluator.string)  # As before TensorFlow 2.12.


def add_members(
    builder: OpBuilder, statement: Sequence[Token], outline: Outline, scope: Scope | None
) -> None:
    """Give the builder the attrs, inputs, outputs and doc of the statement's class."""
    op = _OpClass(statement[0], statement[2:], outline, scope)
    builder.attrs += op.member("function", "Attrs", op.evaluator.strings)
    builder.inputs += op.member("function", "Inputs", op.evaluator.strings)
    builder.outputs += op.member("function", "Outputs", op.evaluator.strings)
    builder.doc = op.member("variable", "kDoc", op.evaluator.string)


class _OpClass:
    """The class that defines the op of a kernel class."""

    def __init__(
        self, at: Token, kernel: Sequence[Token], outline: Outline, scope: Scope | None
    ) -> None:
        self._at, self._outline = at, outline
        self.evaluator = Evaluator(lambda: outline, at)
        self._scope = self._find(kernel, scope or ())

    def _find(self, kernel: Sequence[Token], scope: Scope) -> Scope:
        """Follow aliases and base classes to `TfOpKernel<Op>`, and return the scope inside `Op`."""
        is_op = False
        for _ in range(_MAX_BASES):
            texts = [token.text for token in kernel]
            if "TfOpKernel" in texts:
                kernel, is_op = kernel[texts.index("TfOpKernel") + 2 :], True
            elif ":" in texts:
                kernel = kernel[len(texts) - texts[::-1].index(":") :]
            words = (token for token in kernel if token.text not in ("public", "typedef"))
            path = name_path(
                [*takewhile(lambda token: token.text not in ("<", ">", ",", ")"), words)]
            )
            found = self._outline.find("class", path, scope) if path else []
            if len(found) != 1:
                break
            if is_op:
                return *found[0].scope, path[-1]
            kernel, scope = found[0].value, found[0].scope
        raise UnreadableError(self._at, "its class is not defined once in the file or its headers")

    def has(self, kind: Kind, name: str) -> bool:
        found = self._outline.find(kind, [name], self._scope)
        return any(each.scope == self._scope for each in found)

    def member(
        self, kind: Kind, name: str, evaluate: Callable[[Sequence[Token], Scope], _Value]
    ) -> _Value:
        full_name = f"{self._scope[-1]}::{name}"
        if not self.has(kind, name):
            reason = f"{quoted(full_name)} is not defined in the file or its headers"
            raise UnreadableError(self._at, reason)
        found = self._outline.find(kind, [name], self._scope)
        return self.evaluator.value_of(found, full_name, self._at, evaluate)
