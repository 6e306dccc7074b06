"""Reads C++ from memory, and prints OpDefs as registrations."""

from pathlib import Path

from google.protobuf import text_format

from apidefgen.config.settings import Settings
from apidefgen.load.registry import OpInputs, load_registry
from tests.support import MemoryFiles


def read(text, headers=None, runtime=""):
    """Returns the registry of a file `ops.cc`."""
    files = MemoryFiles({"ops.cc": text, **(headers or {})})
    settings = Settings(op_sources=(Path("ops.cc"),), runtime=runtime)
    return load_registry(OpInputs.find(settings, files), files, None)


def literal(text):
    """Returns a C++ string literal."""
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\?' else f"\\{b:03o}" for b in text.encode())
    return f'"{"".join(plain)}"'


def as_registration(op):
    """Returns the `REGISTER_OP` of an OpDef message that has no docs."""
    calls = [f"Input({literal(_arg_spec(arg))})" for arg in op.input_arg]
    calls += [f"Output({literal(_arg_spec(arg))})" for arg in op.output_arg]
    calls += [f"Attr({literal(_attr_spec(attr))})" for attr in op.attr]
    for field, _ in op.ListFields():
        if field.type == field.TYPE_BOOL:
            calls.append(f"Set{field.name.title().replace('_', '')}()")
    if op.HasField("deprecation"):
        calls.append(f"Deprecated({op.deprecation.version}, {literal(op.deprecation.explanation)})")
    calls.append("SetShapeFn(shape_inference::UnknownShape)")
    return "\n    .".join([f'REGISTER_OP("{op.name}")', *calls]) + ";\n\n"


def _dtype(message, number):
    enum = message.DESCRIPTOR.fields_by_name["type"].enum_type
    return enum.values_by_number[number].name.removeprefix("DT_").lower()


def _arg_spec(arg):
    spec = arg.type_attr or arg.type_list_attr or _dtype(arg, arg.type)
    spec = f"{arg.number_attr} * {spec}" if arg.number_attr else spec
    return f"{arg.name}: Ref({spec})" if arg.is_ref else f"{arg.name}: {spec}"


def _attr_spec(attr):
    allowed, is_list = attr.allowed_values.list, attr.type.startswith("list(")
    choices = [_dtype(allowed, each) for each in allowed.type] + [
        f"'{s.decode()}'" for s in allowed.s
    ]
    spec = attr.type
    if choices:
        spec = f"list({{{', '.join(choices)}}})" if is_list else f"{{{', '.join(choices)}}}"
    if attr.has_minimum:
        spec += f" >= {attr.minimum}"
    if attr.HasField("default_value"):
        holder = attr.default_value.list if is_list else attr.default_value
        items = [
            _item(field, item)
            for field, value in holder.ListFields()
            for item in (value if is_list else [value])
        ]
        spec += f" = [{', '.join(items)}]" if is_list else f" = {items[0]}"
    return f"{attr.name}: {spec}"


def _item(field, value):
    if field.message_type:
        return f"{{ {text_format.MessageToString(value, as_one_line=True)} }}"
    if field.enum_type:
        return field.enum_type.values_by_number[value].name
    return literal(value.decode()) if isinstance(value, bytes) else str(value)
