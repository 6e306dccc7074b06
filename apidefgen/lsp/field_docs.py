"""What each field and enum value of an ApiDef means, in a sentence for completion and hover."""

_OF_A_MEMBER = {
    "name": "Its name in the OpDef, even if an earlier layer renames it.",
    "rename_to": "The name that callers use. Graphs keep the OpDef's.",
    "description": "Its documentation, in Markdown.",
}
_DOCS = {
    "": {"op": "An ApiDef: how this layer presents one op."},
    "op": {
        "graph_op_name": "The op that this ApiDef is for, by its name in the OpDef.",
        "deprecation_message": "Deprecates the whole op, and tells callers what to use instead.",
        "deprecation_version": "The first API version that leaves the op out.",
        "visibility": "Whether the op is public, internal or left out.",
        "endpoint": "A name for the op. The first is canonical, and together they replace those "
        "of earlier layers.",
        "in_arg": "Renames or documents an input.",
        "out_arg": "Renames or documents an output.",
        "arg_order": "The inputs in the order that callers give them: each once, by its name in "
        "the OpDef.",
        "attr": "Renames or documents an attr, or gives it another default.",
        "summary": "What the op does, in one line.",
        "description": "The op's documentation, in Markdown. It replaces that of earlier layers.",
        "description_prefix": "Text to put before the description.",
        "description_suffix": "Text to put after the description.",
    },
    "endpoint": {
        "name": "The function's name, with dots for namespaces.",
        "deprecated": "Whether this name warns its callers.",
        "deprecation_version": "The first API version that leaves this name out.",
    },
    "in_arg": _OF_A_MEMBER,
    "out_arg": _OF_A_MEMBER,
    "attr": _OF_A_MEMBER | {"default_value": "The value for callers who give none."},
    "visibility": {
        "VISIBLE": "The op is public, at its endpoints.",
        "HIDDEN": "The op is generated for internal use, without its endpoints.",
        "SKIP": "The op is not generated.",
    },
}


def field_doc(parent: str, name: str) -> str:
    """Describe a field of the block `parent`, or a value of the field `parent`, or return ""."""
    return _DOCS.get(parent, {}).get(name, "")
