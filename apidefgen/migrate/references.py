"""Finds the imports of the package in a module, and the expressions that use them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import libcst as cst

from apidefgen.changes.plan.model import Plan, is_within
from apidefgen.diagnostics import Edit
from apidefgen.migrate.imports import WrittenImport
from apidefgen.migrate.parsed import ParsedCode
from apidefgen.migrate.scopes import Scope
from apidefgen.migrate.tree import is_none


class Reference(NamedTuple):
    """A dotted name in the code, such as `t.nn.relu`, that refers to a part of the package."""

    #: The full name that it refers to, such as `tfops.nn.relu`.
    name: str
    #: The expression for each prefix of what is written: `t`, `t.nn` and `t.nn.relu`.
    prefixes: Sequence[cst.Name | cst.Attribute]
    #: False if the variable can also refer to something else.
    is_certain: bool

    def node_of(self, name: str) -> cst.Name | cst.Attribute:
        """Return the node of this reference for `name`, which is a prefix of its full name."""
        depth = self.name.count(".") - name.count(".")
        return self.prefixes[max(len(self.prefixes) - 1 - depth, 0)]

    def respell(self, code: ParsedCode, dotted: str) -> Iterator[Edit]:
        """Yield the edits that turn this reference into the name `dotted`, keeping its layout."""
        nodes, words = list(self.prefixes), dotted.split(".")
        while min(len(nodes), len(words)) > 1 and _last_word(nodes[-1]).value == words[-1]:
            del nodes[-1], words[-1]
        words[len(nodes) - 1 :] = filter(None, [".".join(words[len(nodes) - 1 :])])
        for node, word in zip(nodes, words, strict=False):
            if _last_word(node).value != word:
                yield code.replace(_last_word(node), word)
        for node in nodes[len(words) :]:
            assert isinstance(node, cst.Attribute)
            yield code.replace(node.dot, "")
            yield code.replace(node.attr, "")


def _last_word(node: cst.Name | cst.Attribute) -> cst.Name:
    return node if isinstance(node, cst.Name) else node.attr


@dataclass(eq=False)
class Binding:
    """A name in one scope through which the code reaches the package."""

    #: As the code writes it. It is dotted after `import acme.ops`, and empty for a star import.
    local: str
    #: The full name of the package, module or function that it refers to.
    target: str
    scope: Scope
    imports: list[WrittenImport] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    #: Whether its variable is also used for names outside the package, as in `acme.text`.
    has_other_uses: bool = False

    @property
    def variable(self) -> str:
        return self.local.partition(".")[0]


def find_bindings(code: ParsedCode, imports: Sequence[WrittenImport], plan: Plan) -> list[Binding]:
    """Return the module's bindings of the old package, each with its references."""
    bindings: dict[tuple[Scope, str, str], Binding] = {}
    for written in imports:
        variable, target = written.value.variable.strip("*"), written.value.target
        if variable and is_within(plan.package, target) and target != plan.package:
            local, target = variable + plan.package.removeprefix(target), plan.package
        elif plan.covers(target):
            local = variable
        else:
            continue
        scope = code.scopes.variable_of(written.node).scope if local else code.scopes.module
        key = scope, local, target
        bindings.setdefault(key, Binding(local, target, scope)).imports.append(written)
    stars = [written for written in imports if written.value.variable == "*"]
    for binding in bindings.values():
        if binding.local:
            _add_references(code, binding, plan)
        else:
            binding.references += _star_references(code, binding, stars, plan)
    return list(bindings.values())


def _dotted_name(code: ParsedCode, root: cst.Name) -> tuple[str, list[cst.Name | cst.Attribute]]:
    """Return the longest dotted name that starts with a variable, and its prefixes."""
    prefixes: list[cst.Name | cst.Attribute] = [root]
    while isinstance(parent := code.parent(prefixes[-1]), cst.Attribute):
        prefixes.append(parent)
    return ".".join(_last_word(node).value for node in prefixes), prefixes


def _add_references(code: ParsedCode, binding: Binding, plan: Plan) -> None:
    own = [code.scopes.assignment_at(written.node) for written in binding.imports]
    variable = binding.scope.variables[binding.variable]
    # `except ImportError: tfops = None` does not make `tfops.add` ambiguous.
    has_one_meaning = all(
        is_none(code.value_assigned_to(each.node))
        for each in set(variable.assignments).difference(own)
    )
    roots = {root: True for assignment in own for root in assignment.reads}
    roots |= dict.fromkeys(variable.uncertain_reads, has_one_meaning)
    for root, is_certain in roots.items():
        dotted, prefixes = _dotted_name(code, root)
        name = binding.target + dotted.removeprefix(binding.local)
        if is_within(dotted, binding.local) and plan.covers(name):
            binding.references.append(Reference(name, prefixes, is_certain))
        else:
            binding.has_other_uses = True


def _star_references(
    code: ParsedCode, binding: Binding, stars: Sequence[WrittenImport], plan: Plan
) -> Iterator[Reference]:
    """Yield the references to changed names that a star import provides."""
    position = max(code.start(written.statement) for written in binding.imports)
    later = [each.value.target for each in stars if code.start(each.statement) > position]
    changed = (*plan.removed_modules, *(function.name for function in plan.functions))
    members = {
        name.removeprefix(f"{binding.target}.").partition(".")[0]
        for name in changed
        if name.startswith(f"{binding.target}.")
    }
    for variable in sorted(members & code.scopes.reads.keys()):
        for root in code.scopes.reads[variable]:
            assignments = code.scopes.assignments_of(root)
            is_global = code.scopes.visible(variable, root) is binding.scope.variables.get(variable)
            if not is_global or any(code.start(each.node) > position for each in assignments):
                continue  # The module's own name hides the imported one.
            dotted, prefixes = _dotted_name(code, root)
            # A later star import can provide the same name.
            yield Reference(f"{binding.target}.{dotted}", prefixes, not (later or assignments))
