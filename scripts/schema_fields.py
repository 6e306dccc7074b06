"""Writes `apidefgen/schema/fields.json` from the compiled schema. `make schema` runs this."""

import json
from pathlib import Path

from google.protobuf.descriptor_pb2 import DescriptorProto, FieldDescriptorProto, FileDescriptorSet

SCHEMA = Path(__file__).parents[1] / "apidefgen/schema"


def fields_json() -> str:
    """Return the fields of every message and the values of every enum, one type to a line."""
    types: dict[str, object] = {}

    def add(scope: str, messages, enums) -> None:
        for enum in enums:
            types[scope + enum.name] = {value.name: value.number for value in enum.value}
        for message in messages:
            types[scope + message.name] = [_field(each, message) for each in message.field]
            add(f"{scope}{message.name}.", message.nested_type, message.enum_type)

    for compiled in sorted(SCHEMA.glob("*.binpb")):
        for file in FileDescriptorSet.FromString(compiled.read_bytes()).file:
            add("", file.message_type, file.enum_type)
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in sorted(types.items()))
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _field(field: FieldDescriptorProto, message: DescriptorProto) -> list[object]:
    in_oneofs = [each for each in message.field if each.HasField("oneof_index")]
    oneof = [each.name for each in in_oneofs if each.oneof_index == field.oneof_index]
    return [
        field.name,
        FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower(),
        field.type_name.removeprefix(".apidefgen."),
        field.label == field.LABEL_REPEATED,
        oneof if field.HasField("oneof_index") else [],
    ]


if __name__ == "__main__":
    (SCHEMA / "fields.json").write_text(fields_json(), "utf-8")
