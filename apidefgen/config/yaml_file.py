"""A YAML file that is checked against a JSON Schema, with a place for every mistake."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import jsonschema
import yaml

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, did_you_mean, quoted
from apidefgen.source import Place, Source

_TYPE_WORDS = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "object": "keys and values",
    "string": "text",
}
_UNUSABLE_CHARACTER = re.compile(r"[\0\ud800-\udfff]")
_KeyPath = Sequence[str | int]


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, where PyYAML would drop the first, and keeps keys as text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in mapping:
                raise yaml.MarkedYAMLError(None, None, "this key is given twice", key.start_mark)
            mapping[key.value] = self.construct_object(value, deep=True)
        return mapping

    def construct_scalar(self, node: Any) -> Any:
        if _UNUSABLE_CHARACTER.search(text := super().construct_scalar(node)):
            problem = "this escape is not a usable character; put the text in single quotes"
            raise yaml.MarkedYAMLError(None, None, problem, node.start_mark)
        return text

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            problem = "YAML aliases are not supported; put a glob that starts with * in quotes"
            raise yaml.MarkedYAMLError(None, None, problem, self.peek_event().start_mark)  # type: ignore[no-untyped-call]
        return super().compose_node(parent, index)


class YamlFile:
    def __init__(self, source: Source, schema: dict[str, Any], diagnostics: Diagnostics) -> None:
        # YAML forbids the tabs that some editors indent with.
        self._source = Source(source.path, (source.text or "").expandtabs(2))
        self._diagnostics = diagnostics
        self._root: yaml.Node | None = None
        self.data: Any = self._parse()
        _fill_blanks(self.data, schema)
        for error in jsonschema.Draft202012Validator(schema).iter_errors(self.data):
            for path, message, suggestion in _explain(error):
                self.report(path, message, suggestion)

    def _parse(self) -> Any:
        try:
            loader = _Loader(self._source.text or "")
            self._root = loader.get_single_node()
            data = loader.construct_document(self._root) if self._root else None
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            place = Place(self._source, mark.index if mark else getattr(error, "position", 0))
            problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
            self._diagnostics.report(rules.INVALID_CONFIG, place, f"not valid YAML: {problem}")
            return {}
        return {} if data is None else data

    def place(self, path: _KeyPath) -> Place:
        """Where a key or list item is written."""
        node, offset = self._root, 0
        for step in path:
            assert node
            if isinstance(step, int):
                key = node = node.value[step]
            else:
                key, node = next(pair for pair in node.value if pair[0].value == step)
            offset = key.start_mark.index
        return Place(self._source, offset)

    def report(self, path: _KeyPath, message: str, suggestion: str = "") -> None:
        self._diagnostics.report(
            rules.INVALID_CONFIG, self.place(path), message, suggestion=suggestion
        )


def _fill_blanks(data: Any, schema: dict[str, Any]) -> None:
    """A key with nothing after it, as when its lines are commented out, has an empty value."""
    if not isinstance(data, dict):
        return
    for key, value in data.items():
        wanted = schema.get("properties", {}).get(key) or schema.get("additionalProperties") or {}
        if value is not None:
            _fill_blanks(value, wanted)
        elif "array" in wanted.get("type", ""):
            data[key] = []
        elif wanted.get("type") == "object":
            data[key] = {}


def _explain(error: jsonschema.ValidationError) -> Iterator[tuple[_KeyPath, str, str]]:
    path = list(error.absolute_path)
    subject = ".".join(step for step in path if isinstance(step, str)) or "the file"
    schema: Any = error.schema
    found: Any = error.instance
    if error.validator == "additionalProperties":
        for key in found:
            if key not in schema["properties"]:
                suggestion = did_you_mean(key, schema["properties"])
                yield [*path, key], f"unknown key {quoted(key)}", suggestion
    elif error.validator == "type":
        types = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
        yield path, f"{subject} takes {' or '.join(_TYPE_WORDS[each] for each in types)}", ""
    elif error.validator == "enum":
        choices = [choice for choice in schema["enum"] if choice]
        shown = "a truth value" if isinstance(found, bool) else quoted(str(found))
        yield path, f"{subject} cannot be {shown}", did_you_mean(str(found), choices)
    else:
        yield path, f"{subject}: {error.message}", ""
