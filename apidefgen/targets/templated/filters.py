"""The filters that a target's templates have, besides Jinja's own."""

from collections.abc import Callable, Mapping
from functools import partial

from apidefgen.config.manifest import MANIFEST_NAME, Manifest
from apidefgen.diagnostics import quoted
from apidefgen.targets.neutral import ModelArg, ModelAttr
from apidefgen.targets.templated import cases, comments, literals
from apidefgen.targets.templated.views import Output


def filters_for(manifest: Manifest) -> dict[str, Callable[..., str]]:
    return {
        "snake_case": cases.STYLES["snake_case"],
        "camel_case": cases.camel_case,
        "pascal_case": cases.pascal_case,
        "upper_case": cases.upper_case,
        "lower_first": cases.lower_first,
        "identifier": manifest.reserved.identifier,
        "type": partial(_look_up_type, manifest.types),
        "wrap": comments.wrap,
        "one_line": comments.one_line,
        "enclose": comments.enclose,
        "escape_prose": comments.escape_prose,
        "tag_fences": comments.tag_fences,
        "javadoc": _javadoc,
        "line_comment": comments.line_comment,
        "block_comment": comments.block_comment,
        "c_literal": literals.c_literal,
        "json_literal": literals.json_literal,
    }


def _javadoc(text: str) -> str:
    from apidefgen.targets.templated.javadoc import to_javadoc  # It imports the Markdown parser.

    return to_javadoc(text)


def _look_up_type(types: Mapping[str, str], subject: ModelArg | ModelAttr | str) -> str:
    """Return the entry of `types` for an input, an output, an attr, or a key such as a dtype."""

    def entry(key: str) -> str:
        if key not in types:
            raise LookupError(f"'types' in {MANIFEST_NAME} has no entry for {quoted(key)}")
        return types[key]

    if isinstance(subject, ModelAttr):
        kind: str = subject.kind
    elif isinstance(subject, ModelArg):
        kind = "output" if isinstance(subject, Output) else "input"
    else:
        return entry(str(subject))
    if not subject.is_list:
        return entry(kind)
    return types.get(f"list({kind})") or entry("list").replace("{}", entry(kind))
