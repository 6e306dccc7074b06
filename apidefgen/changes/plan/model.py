"""The migration plan: what callers have to know about the changes between two versions of an API.

Each field that is made by `key` is a field of the JSON file. That format is released, so a field
never changes its meaning. Names are dotted, and start with the package.
"""

import builtins
import keyword
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, TypeAlias

from apidefgen.changes.plan.constants import is_constant
from apidefgen.config.keys import Rejection, key
from apidefgen.diagnostics import quoted

#: The kinds of `inspect.Parameter`, and `keyword_preferred` for a parameter that still accepts a
#: positional argument, with a deprecation warning. They are in the order of a signature.
Kind: TypeAlias = Literal[
    "positional_only",
    "positional_or_keyword",
    "keyword_preferred",
    "var_positional",
    "keyword_only",
    "var_keyword",
]


def _check_identifier(name: str) -> Rejection | None:
    if name.isidentifier() and not keyword.iskeyword(name):
        return None
    return Rejection(f"{quoted(name)} is not a Python identifier")


def _check_dotted_name(name: str) -> Rejection | None:
    if any(map(_check_identifier, name.split("."))):
        return Rejection(f"{quoted(name)} is not a dotted Python name")
    return None


def _check_constant(source: str) -> Rejection | None:
    return None if is_constant(source) else Rejection(f"{quoted(source)} is not a Python constant")


def is_within(name: str, parent: str) -> bool:
    """Return whether a dotted name is `parent`, or is inside it."""
    return name == parent or name.startswith(f"{parent}.")


def prefixes_of(name: str) -> list[str]:
    """Return a dotted name and each of its parents, longest first."""
    parts = name.split(".")
    return [".".join(parts[:length]) for length in range(len(parts), 0, -1)]


Identifier: TypeAlias = Annotated[str, _check_identifier]
DottedName: TypeAlias = Annotated[str, _check_dotted_name]
Constant: TypeAlias = Annotated[str, _check_constant]


@dataclass(frozen=True)
class Parameter:
    """A parameter of one version of a function."""

    name: Identifier = key("Its name.")
    kind: Kind = key("How an argument is passed to it.", "positional_or_keyword")
    optional: bool = key("Whether it has a default.", False)
    aliases: tuple[Identifier, ...] = key("Deprecated keywords that it also accepts.", ())

    @property
    def is_variadic(self) -> bool:
        return self.kind in ("var_positional", "var_keyword")

    @property
    def is_required(self) -> bool:
        return not (self.optional or self.is_variadic)

    @property
    def accepts_position(self) -> bool:
        return self.kind not in ("keyword_only", "var_keyword")

    @property
    def keywords(self) -> tuple[str, ...]:
        if self.is_variadic or self.kind == "positional_only":
            return ()
        return (self.name, *self.aliases)


@dataclass(frozen=True)
class OldParameter(Parameter):
    """A parameter of the old version of a function, and what became of it."""

    new_name: Identifier | None = key("The new parameter that replaces it, if one does.", None)
    default_changed: bool = key("Whether its default is different now, or is gone.", False)
    default: Constant | None = key("The argument that gives the old default, if one does.", None)
    removed_values: tuple[Constant, ...] = key("Values that it no longer accepts.", ())
    default_name: DottedName | None = key(
        "The old default if it is a name, such as `tensorflow.float32`.", None
    )


@dataclass(frozen=True)
class OldOutput:
    """A field of the named tuple that the old version of a function returns."""

    name: Identifier = key("Its name.")
    new_name: Identifier | None = key("The new output that replaces it, if one does.", None)


@dataclass(frozen=True)
class Signatures:
    """The parameters and outputs of a function, before and after."""

    old_parameters: tuple[OldParameter, ...] = key("The old parameters, in order.", ())
    new_parameters: tuple[Parameter, ...] = key("The new parameters, in order.", ())
    old_outputs: tuple[OldOutput, ...] = key("The old outputs, in order, if they changed.", ())
    new_outputs: tuple[Identifier, ...] = key("The new outputs, in order, if they changed.", ())
    none_means_default: bool = key("Whether passing `None` selects a parameter's default.", False)

    def successor(self, parameter: OldParameter) -> Parameter | None:
        """Return the new parameter that replaces an old one, or None if it was removed."""
        return next((new for new in self.new_parameters if new.name == parameter.new_name), None)

    @property
    def keeps_outputs(self) -> bool:
        """Return whether the outputs are the same ones in the same order, under any names."""
        return tuple(old.new_name for old in self.old_outputs) == self.new_outputs


@dataclass(frozen=True)
class Method:
    """A method, property or attribute that changed, in a class."""

    name: Identifier = key("Its name.")
    removed: bool = key("Whether it no longer exists.", False)
    signatures: Signatures | None = key("Its signatures without `self`, if they differ.", None)
    read_only: bool = key("Whether it can no longer be assigned.", False)
    other_change: str = key("A change that no rewrite undoes. Every use is reported.", "")
    subclass_change: str = key("For an abstract method, what subclasses have to change.", "")


@dataclass(frozen=True)
class Function:
    """One name of a function or class, and how code that uses this name has to change."""

    name: DottedName = key("The old name.")
    new_name: DottedName | None = key("The name to use now. Absent if it was removed.", None)
    name_still_works: bool = key("Whether the old name still refers to this function.", False)
    op: str | None = key("The op that it runs. Absent for hand-written code.", None)
    deprecated: bool = key("Whether the new name is deprecated too.", False)
    advice: str = key("What to tell the user if it was removed or is deprecated.", "")
    signatures: Signatures | None = key("Its signatures, if they differ.", None)
    methods: tuple[Method, ...] = key("For a class, the members that changed.", ())
    other_change: str = key("A change that no rewrite undoes. Every use is reported.", "")
    incidental: bool = key("Whether the name is only an import, or starts with `_`.", False)
    lost_bases: tuple[DottedName, ...] = key("The classes that it no longer inherits from.", ())
    lost_by_star: bool = key("Whether `import *` of its module no longer provides it.", False)

    def method(self, name: str) -> Method | None:
        """Return the changes to a method, or None if it has none."""
        return next((method for method in self.methods if method.name == name), None)


@dataclass(frozen=True)
class ComputedNames:
    """A module that makes some of its names at run time, with code that changed."""

    module: DottedName = key("The module's old name.")
    change: str = key("What changed. Every use of a name that is not known is reported.")
    known: tuple[Identifier, ...] = key("The module's names that are not computed.", ())

    def may_provide(self, word: str) -> bool:
        return word not in self.known and not (word.startswith("__") or hasattr(builtins, word))


@dataclass(frozen=True)
class Plan:
    """All the changes that affect the callers of one package."""

    package: DottedName = key("The package's old name.")
    new_package: DottedName = key("Its new name, which is usually the same.")
    removed_modules: tuple[DottedName, ...] = key("The modules that no longer exist.", ())
    functions: tuple[Function, ...] = key("The names whose callers are affected.", ())
    separate_modules: tuple[DottedName, ...] = key(
        "The new version's modules that may need their own import.", ()
    )
    other_classes: tuple[DottedName, ...] = key(
        "Classes and ops whose objects and results have no changed member, but may seem to.", ()
    )
    namesakes: tuple[DottedName, ...] = key(
        "The unchanged functions and constants that have the name of a changed member.", ()
    )
    detached_modules: tuple[DottedName, ...] = key(
        "The new version's modules that importing their parent no longer imports.", ()
    )
    computed_names: tuple[ComputedNames, ...] = key(
        "The modules whose `__getattr__`, or other code that defines names, changed.", ()
    )

    @cached_property
    def _computed_names(self) -> dict[str, ComputedNames]:
        return {each.module: each for each in self.computed_names}

    @cached_property
    def _by_name(self) -> dict[str, Function]:
        return {function.name: function for function in self.functions}

    @cached_property
    def _new_names(self) -> set[str]:
        return {function.new_name for function in self.functions if function.new_name}

    @cached_property
    def _removed_modules(self) -> set[str]:
        return set(self.removed_modules)

    @cached_property
    def _separate_modules(self) -> set[str]:
        return set(self.separate_modules)

    @cached_property
    def _classes(self) -> set[str]:
        return {*self.other_classes, *(each.name for each in self.functions if each.methods)}

    @cached_property
    def changed_outputs(self) -> dict[str, Function]:
        """Return an op's function for each field that its named tuple no longer has."""
        return {
            output.name: function
            for function in self.functions
            if function.signatures and len(function.signatures.old_outputs) > 1
            for output in function.signatures.old_outputs
            if output.new_name != output.name
        }

    def knows_members_of(self, name: str) -> bool:
        """Return whether the plan has all the changes to the objects that calling a name gives."""
        return name in self._classes

    def covers(self, name: str) -> bool:
        """Return whether a name is in the old package."""
        # After a move from `acme` to `acme.ops`, the names in `acme.ops` are the new ones.
        if self.new_package.startswith(f"{self.package}.") and is_within(name, self.new_package):
            return False
        return is_within(name, self.package)

    def function_at(self, name: str) -> Function | None:
        """Return the changed function that a name refers to, or is an attribute of."""
        for prefix in prefixes_of(name):
            if prefix in self._by_name:
                return self._by_name[prefix]
            if prefix in self._new_names:
                break
            module, _, word = prefix.rpartition(".")
            if (computed := self._computed_names.get(module)) and computed.may_provide(word):
                return self.reported(prefix, computed.change)
        return None

    def reported(self, name: str, change: str) -> Function:
        """Return an entry that reports every use of a name, and rewrites none."""
        return Function(name, self.in_new_package(name), name_still_works=True, other_change=change)

    def separate_modules_of(self, new_name: str) -> set[str]:
        """Return the modules that code may have to import before it can use a new name."""
        return self._separate_modules.intersection(prefixes_of(new_name))

    def in_new_package(self, name: str) -> str:
        """Return a name with the old package replaced by the new one."""
        return self.new_package + name.removeprefix(self.package) if self.covers(name) else name

    def new_name_of(self, name: str) -> str | None:
        """Return what a function, module or attribute is called now, or None if it is gone."""
        if function := self.function_at(name):
            return function.new_name and function.new_name + name.removeprefix(function.name)
        is_removed = not self._removed_modules.isdisjoint(prefixes_of(name))
        if is_removed and self._new_names.isdisjoint(prefixes_of(name)):
            return None
        return self.in_new_package(name)
