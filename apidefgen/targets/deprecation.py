"""The advice that docstrings, pages and release notes give about a deprecated function."""

import re
from collections.abc import Callable

from apidefgen.diagnostics import as_sentence
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.naming import FunctionName

# A word that could be an op's name, perhaps in backticks, and is not part of a dotted name.
_OP_MENTION = re.compile(r"(?<![\w.`>])(`?)(_*[A-Z][\w>]*)\1(?![\w`]|\.\w)")


def deprecation_advice(
    op: ResolvedOp, name: FunctionName, replacement: str, spell_op: Callable[[str], str]
) -> str:
    """Return Markdown that says what to use instead of a deprecated name. It may be empty.

    `replacement` is the op's name that is not deprecated, or "". `spell_op` returns the full name
    of any op's function in the target's language, or "" if it has none.
    """
    sentences = []
    if op.deprecation:
        message = _with_function_names(" ".join(op.deprecation.split()), spell_op)
        sentences.append(as_sentence(message))
    elif replacement:
        sentences.append(f"Use `{replacement}` instead.")
    if in_op_def := op.op_def.deprecation:
        outcome = ", so every call fails" if op.op_def.is_removed else ""
        sentences.append(f"TensorFlow rejects it from graph version {in_op_def.version}{outcome}.")
    if name.removed_in:
        sentences.append(f"API version {name.removed_in} leaves it out.")
    return " ".join(sentences)


def _with_function_names(message: str, spell_op: Callable[[str], str]) -> str:
    """Replace each graph name in a message with the name of that op's function."""

    def function_name(mention: re.Match[str]) -> str:
        backtick, word = mention.groups()
        # The message has single spaces, so two characters reach the end of the word before.
        before = message[max(mention.start() - 2, 0) : mention.start()].rstrip()
        # The `Switch` of "Switch to FooV2" is a verb, although there is such an op.
        is_prose = word.isalpha() and word.istitle() and before[-1:] in ".!?:" and not backtick
        spelled = "" if is_prose else spell_op(word)
        return f"`{spelled}`" if spelled else mention[0]

    return _OP_MENTION.sub(function_name, message)
