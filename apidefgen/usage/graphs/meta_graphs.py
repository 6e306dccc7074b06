"""Reads what a MetaGraphDef says about its graph: tags, signatures, the saver and assets."""

from collections.abc import Iterator
from typing import Any

from apidefgen.usage.graphs.binary import parse
from apidefgen.usage.graphs.model import Asset, MetaInfo
from apidefgen.usage.graphs.records import Signature, SignatureValue
from apidefgen.usage.graphs.values import dtype_name, read_dims, read_dtype

#: These entries of the signatures name a node for the loader. They cannot be called.
_INIT_SIGNATURE, _TRAIN_SIGNATURE = "__saved_model_init_op", "__saved_model_train_op"
#: The collections in which TensorFlow 1 names the init op, in the loader's order of preference.
_INIT_COLLECTIONS = ("saved_model_main_op", "legacy_init_op")
_ASSET_COLLECTION = "saved_model_assets"


def read_meta_info(meta_graph: Any, *, is_saved_model: bool) -> MetaInfo:
    signatures = {entry.key: entry.value for entry in meta_graph.signature_def}
    collections = {entry.key: entry.value for entry in meta_graph.collection_def}
    saver = meta_graph.saver_def
    return MetaInfo(
        is_saved_model=is_saved_model,
        tags=tuple(meta_graph.meta_info_def.tags),
        tensorflow_version=meta_graph.meta_info_def.tensorflow_version,
        signatures=tuple(
            Signature(name, _values(signatures[name].inputs), _values(signatures[name].outputs))
            for name in sorted(signatures.keys() - {_INIT_SIGNATURE, _TRAIN_SIGNATURE})
        ),
        has_object_graph=is_saved_model and meta_graph.HasField("object_graph_def"),
        init_ops=_init_ops(signatures, collections),
        default_init_ops=tuple(_default_init_ops(collections)),
        restore_op=saver.restore_op_name,
        save_tensor=saver.save_tensor_name,
        filename_tensor=saver.filename_tensor_name,
        lists_variables="variables" in collections,
        assets=tuple(
            Asset(each.filename, each.tensor_info.name) for each in _assets(meta_graph, collections)
        ),
    )


def _values(entries: Any) -> tuple[SignatureValue, ...]:
    """Return the inputs or the outputs of a signature, sorted by name."""
    return tuple(
        SignatureValue(
            name,
            _tensor_names(info),
            dtype_name(read_dtype(info.dtype)),
            read_dims(info.tensor_shape) if info.HasField("tensor_shape") else None,
        )
        for name, info in sorted({entry.key: entry.value for entry in entries}.items())
    )


def _tensor_names(info: Any) -> tuple[str, ...]:
    """Return the tensors of a `TensorInfo`, which may be dense, sparse or composite."""
    if info.HasField("coo_sparse"):
        return tuple(name for _, name in info.coo_sparse.ListFields())
    if info.HasField("composite_tensor"):
        components = info.composite_tensor.components
        return tuple(name for component in components for name in _tensor_names(component))
    return (info.name,)


def _init_ops(signatures: dict[str, Any], collections: dict[str, Any]) -> tuple[str, ...] | None:
    if _INIT_SIGNATURE in signatures:
        outputs = signatures[_INIT_SIGNATURE].outputs
        return tuple(entry.value.name for entry in outputs if entry.key == _INIT_SIGNATURE)
    for name in _INIT_COLLECTIONS:
        if name in collections:
            return tuple(collections[name].node_list.value)
    return None


def _default_init_ops(collections: dict[str, Any]) -> Iterator[str]:
    if tables := collections.get("table_initializer"):
        yield from tables.node_list.value
    if variables := collections.get("local_variables"):
        for each in variables.bytes_list.value:
            yield parse("VariableDef", each).initializer_name


def _assets(meta_graph: Any, collections: dict[str, Any]) -> list[Any]:
    """Return the `AssetFileDef`s. TensorFlow 1 keeps them in a collection."""
    if meta_graph.asset_file_def or _ASSET_COLLECTION not in collections:
        return list(meta_graph.asset_file_def)
    packed = collections[_ASSET_COLLECTION].any_list.value
    return [parse("AssetFileDef", each.value) for each in packed]
