"""Changes to the ops that hand-written code offers without a signature of its own."""

import ast
from collections.abc import Iterable, Iterator

from apidefgen.changes import kinds, op_defs, signatures
from apidefgen.changes.declarations.change import DeclarationChanged
from apidefgen.changes.pairs import ApiPair, SymbolPair
from apidefgen.changes.wording import Where
from apidefgen.pysource.definitions import Value, dotted_parts
from apidefgen.pysource.effects import with_star_sources
from apidefgen.pysource.package import LibraryFunction, Package, Target
from apidefgen.targets.api import Api


def wrapped_op_changes(pair: SymbolPair) -> Iterator[DeclarationChanged]:
    """Yield a change for each changed op in a value such as `f = tf.function(lib.scale)`."""
    old, new = pair.declarations
    if old and new and pair.apis.edited_ops:
        before, after = (_used_by(each.package, each.target) for each in (old, new))
        yield from op_changes(pair.apis, before, after, "it is made from the op {}")


def library_changes(apis: ApiPair) -> Iterator[DeclarationChanged]:
    """Yield a change for each changed op, if a public module has all the functions of a library."""
    if not (apis.edited_ops and (module := next(_library_modules(apis.old), ""))):
        return
    for name, pair in apis.edited_ops.items():
        # An op that has a public name of its own is compared under that name.
        if not apis.callers_pair(name).old.names and breaks_direct_calls(pair.as_if_public()):
            phrase = "{} may have the function of the op {}, which has changed"
            where = Where(pair.new.location)
            yield DeclarationChanged(kinds.NOT_COMPARED, phrase, (module, name), name, where)


def _library_modules(api: Api) -> Iterator[str]:
    """Yield the public modules that copy or forward a library's names, and do not list them."""
    if api.code is None:
        return
    package = api.code.package
    for module in package.modules.values():
        if module.listed_names is None and (not module.path or module.path in api.others):
            sources = with_star_sources(package, module)
            if any(package.copies_op_library(each) for each in sources if not each.listed_names):
                yield module.name


def op_changes(
    apis: ApiPair, old: Iterable[Target], new: Iterable[Target], phrase: str
) -> Iterator[DeclarationChanged]:
    """Yield a change for each op among both lists whose own callers would break."""
    kept = {_op_name(apis.new, each) for each in new}
    for name in sorted({_op_name(apis.old, each) for each in old} & kept - {""}):
        functions = apis.op_pair(name).as_if_public()
        if breaks_direct_calls(functions):
            texts = apis.old.brief(functions.old), apis.new.brief(functions.new)
            change = DeclarationChanged(kinds.NOT_COMPARED, f"{phrase}, which has changed", (name,))
            yield change._replace(subject=name, texts=texts if len(set(texts)) > 1 else None)


def breaks_direct_calls(functions: SymbolPair) -> bool:
    """Return whether some call of an op's function now fails, or gives another result."""
    of_signature = signatures.signature_changes(functions)
    of_op = op_defs.op_def_changes(functions.op_defs)
    return any(signatures.breaks_callers(each, functions) for each in of_signature) or any(
        op_defs.breaks_callers(each, functions.op_defs) for each in of_op
    )


def _used_by(package: Package, start: Target) -> list[Target]:
    """Return what the statements of a variable name, also through other variables."""
    found = {start: None}
    pending = [start] if isinstance(start, Value) else []
    for value in pending:
        for node in (each for statement in value.statements for each in ast.walk(statement)):
            match node:
                case ast.Call(ast.Name("getattr"), [owner, ast.Constant(str(name)), *_]):
                    node = ast.copy_location(ast.Attribute(owner, name), node)
            if isinstance(node, ast.expr) and dotted_parts(node):
                target = package.resolve(value.parent, node)
                if isinstance(target, Value) and target not in found:
                    pending.append(target)
                found[target] = None
    return list(found)


def _op_name(api: Api, target: Target) -> str:
    """Return the graph name of the op whose function a target is, or ""."""
    if isinstance(target, LibraryFunction):
        wanted = target.name.replace("_", "").lower()
        return next((op for op in api.ops if op.translate({95: "", 62: ""}).lower() == wanted), "")
    path = tuple(target.name.removeprefix(f"{api.package}.").split("."))
    symbol = api.by_path.get(path)
    return symbol.resolved.name if symbol and symbol.resolved else ""
