"""An index of what a plan breaks, by the names that code would use for it."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from apidefgen.changes.plan.arguments import behaves_the_same, is_called_the_same
from apidefgen.changes.plan.model import Function, Method, Plan, prefixes_of
from apidefgen.migrate.origins import ANY_CLASS


class Breaks:
    """The functions, classes and members of a plan for which some old use no longer works."""

    def __init__(self, plan: Plan) -> None:
        #: The functions and classes that behave differently or lost a name, by its last word.
        self.functions: dict[str, list[Function]] = defaultdict(list)
        #: The full names of all of these and of the modules around them, and the removed modules.
        self.broken = set(plan.removed_modules)
        #: The classes that have changed members, by their full name.
        self.classes: dict[str, Function] = {}
        self.members: dict[str, list[tuple[Function, Method]]] = defaultdict(list)
        #: For each keyword that a hand-written function lost, that function's name.
        self.lost_keywords: dict[str, str] = {}
        #: For each class that lost a subclass in the package, the name of that subclass.
        self.lost_bases: dict[str, str] = {}
        self._members_of: dict[str, list[Method]] = defaultdict(list)
        self._constructors: dict[str, Function] = {}
        # A message names the first match, which should be the path that users know.
        for function in sorted(plan.functions, key=lambda each: each.name.count(".")):
            if not (behaves_the_same(function) and function.name_still_works):
                self._add_function(function)
            if function.methods:
                self.classes[function.name] = function
            if not (function.op or is_called_the_same(function)):
                self._add_keywords(function.name, function)
                if function.methods or function.name in plan.other_classes:
                    self._constructors[function.name] = function
            for base in function.lost_bases:
                self.lost_bases.setdefault(base, function.name)
            for method in function.methods:
                if not behaves_the_same(method):
                    self.members[method.name].append((function, method))
                    self._members_of[function.name].append(method)
                if method.name in ("__call__", "call"):
                    self._add_keywords(f"{function.name}.{method.name}", method)

    def _add_function(self, function: Function) -> None:
        self.broken.add(function.name)
        if not function.incidental:  # Code that uses such a name spells out its whole path.
            self.broken.update(prefixes_of(function.name))
            self.functions[function.name.rpartition(".")[2]].append(function)

    def _add_keywords(self, name: str, entry: Function | Method) -> None:
        if signatures := entry.signatures:
            old = {word for each in signatures.old_parameters for word in each.keywords}
            new = {word for each in signatures.new_parameters for word in each.keywords}
            self.lost_keywords |= dict.fromkeys(old - new, name)

    def members_of(self, cls: Function) -> list[Method]:
        return self._members_of.get(cls.name, [])

    def classes_of(self, names: Collection[str]) -> list[Function]:
        """Return the classes that have changed members, among those of an origin."""
        return _among(self.classes, names)

    def constructors_of(self, names: Collection[str]) -> list[Function]:
        """Return the classes whose constructor changed, among those of an origin."""
        return _among(self._constructors, names)

    def named(self, word: str, with_functions: bool = True) -> Iterator[str]:
        """Yield the full names of the members and functions that have a word as their name."""
        yield from (f"{cls.name}.{word}" for cls, _ in self.members.get(word, ()))
        if with_functions:
            yield from (function.name for function in self.functions.get(word, ()))


def _among(classes: dict[str, Function], names: Collection[str]) -> list[Function]:
    named = [classes[name] for name in sorted(names) if name in classes]
    return [*named, *classes.values()] if ANY_CLASS in names else named
