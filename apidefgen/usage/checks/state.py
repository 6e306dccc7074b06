"""Checks that whatever a model reads is fed, restored or initialized, or is one of its files."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property

from apidefgen.diagnostics import first_few, quoted
from apidefgen.usage import rules
from apidefgen.usage.checks.problems import Effect, Effects, Problem, Problems
from apidefgen.usage.checks.reach import Reach, Step, init_step, restore_step, signature_step
from apidefgen.usage.checks.structure import source_node
from apidefgen.usage.checks.tracing import REF_VARIABLES, STATE_KINDS, Action, Source, Tracer, Use
from apidefgen.usage.graphs.model import Graph, Node, items_of
from apidefgen.usage.graphs.values import read_strings
from apidefgen.usage.options import Loader

_PLACEHOLDERS = ("Placeholder", "PlaceholderV2")
_MAY_INITIALIZE = (Action.WRITE, Action.UNKNOWN)
#: The `shared_name` that marks a variable as anonymous.
_ANONYMOUS = b"cd2c89b7-88b7-44c8-ad83-06c2a9158347"
_TRACK_IN_MODULE = {
    "variable": "with Keras 3, use model.export(folder) and not tf.saved_model.save; "
    "otherwise, assign each tf.Variable itself to the module that you save",
    "lookup table": "assign it to the module that you save, without experimental_is_anonymous",
    "iterator": "create it inside the function",
}
_ADD_TO_INIT_OP = {
    "variable": "save it with the Saver, or pass its initializer as main_op, "
    "as in tf.compat.v1.local_variables_initializer()",
    "lookup table": "export the model with main_op=tf.compat.v1.tables_initializer()",
    "iterator": "feed the model from a placeholder, and not from a dataset",
}
_KEEP_INITIALIZER = (
    "export a SavedModel; or keep the initializer, such as 'init_all_tables', among the outputs "
    "when you freeze the graph, and run it first"
)

#: Freezing a function of TensorFlow 2 leaves such a placeholder for each table that it captured.
_FED_HANDLE = Problem(
    rules.UNINITIALIZED_STATE,
    "Placeholder",
    "dtype",
    "the graph expects its caller to feed a table or a variable that it does not hold",
    "export a SavedModel, which keeps them",
)


class StateCheck:
    """The checks of the placeholders, variables, tables and files that one graph reads."""

    def __init__(self, graph: Graph, reach: Reach, tracer: Tracer, problems: Problems) -> None:
        self._graph = graph
        self._reach = reach
        self._tracer = tracer
        self._problems = problems

    def check(self) -> None:
        """Add the problems that remain if the variables are restored."""
        self._check_placeholders()
        self._check_paths()
        if STATE_KINDS.keys().isdisjoint(self._graph.groups):
            return
        meta = self._graph.meta
        if not meta.is_saved_model:
            self._check_plain_graph()
            return
        for node, effect in self._unready(Loader.CPP, [self.restoring, self._initializing]):
            self._add_unready(node, Effects(cpp=effect))
        if meta.lists_variables and not meta.restore_op:
            return  # Python makes a saver of its own, and what that restores is unknown.
        initializing = self._initializing
        if meta.init_ops is None:
            initializing = self._tracer.uses(
                init_step(meta)._replace(targets=meta.default_init_ops)
            )
        for node, effect in self._unready(Loader.PYTHON, [self.restoring, initializing]):
            if meta.python_reads(node.function):
                self._add_unready(node, Effects(python=effect))

    @cached_property
    def restoring(self) -> Sequence[Use]:
        return self._tracer.uses(restore_step(self._graph.meta))

    def effect_of_not_restoring(self) -> Effect:
        """Return what happens when the C++ loader finds no variables, and goes on without them."""
        effects = (effect for _, effect in self._unready(Loader.CPP, [self._initializing]))
        # A mutable table needs no initializer, but stays empty.
        return max(effects, default=Effect.HARMLESS)

    @cached_property
    def _initializing(self) -> Sequence[Use]:
        return self._tracer.uses(init_step(self._graph.meta))

    @cached_property
    def _serving(self) -> list[Sequence[Use]]:
        """Return the uses of each signature, or those of the whole graph if it is not served."""
        meta = self._graph.meta
        if meta.signatures or meta.is_saved_model:
            return [self._uses_of_call(signature_step(each)) for each in meta.signatures]
        return [self._whole_graph]

    def _uses_of_call(self, step: Step) -> list[Use]:
        """Return the uses of a step. Fetching a reference to a variable reads the variable."""
        nodes = self._graph.scopes[""]
        fetched = (Source("", name) for name in map(source_node, step.targets) if name in nodes)
        references = (it for it in fetched if nodes[it.node].op in REF_VARIABLES)
        return [*self._tracer.uses(step), *(Use(Action.READ, it, it) for it in references)]

    @cached_property
    def _whole_graph(self) -> Sequence[Use]:
        return self._tracer.uses(Step(list(self._graph.scopes[""])))

    def _check_placeholders(self) -> None:
        graph, reach = self._graph, self._reach
        groups = (group for op in _PLACEHOLDERS for group in graph.groups.get(op, ()))
        unfed = [node for group in groups for node in group.nodes if reach.runs(node)]
        for node in unfed:
            if node.function:
                message = "a function has a placeholder, which nothing can feed"
                problem = Problem(rules.UNFED_PLACEHOLDER, node.op, "", message)
                self._problems.add(problem, reach.if_it_fails(node), [node.full_name])
            elif graph.meta.is_saved_model and reach.loading.runs(node):
                message = "the restore or init op needs a placeholder that the loader does not feed"
                problem = Problem(rules.UNFED_PLACEHOLDER, node.op, "", message)
                self._problems.add(problem, reach.if_it_fails(node), [node.name])
            elif not graph.meta.signatures and items_of(node.attrs, "dtype") == ("DT_RESOURCE",):
                self._problems.add(_FED_HANDLE, Effect.MAY_PREVENT_RUNNING, [node.name])
        if not any(map(reach.serving.runs, unfed)):
            return
        effects = Effects(Effect.PREVENTS_RUNNING, Effect.PREVENTS_RUNNING)
        if graph.meta.is_saved_model:  # Python makes a function of each signature as it loads.
            python = Effect.PREVENTS_LOADING if graph.meta.python_reads("") else Effect.NONE
            effects = effects._replace(python=python)
        suggestion = "add it to the signature's inputs, or make it a placeholder_with_default"
        for signature in graph.meta.signatures:
            name = signature.name
            message = f"the signature {quoted(name)} needs a placeholder that it does not feed"
            for node in signature_step(signature).nodes(graph):
                if node.op in _PLACEHOLDERS:
                    problem = Problem(rules.UNFED_PLACEHOLDER, node.op, name, message, suggestion)
                    self._problems.add(problem, effects, [node.name])

    def _check_paths(self) -> None:
        """Warn about the files that a SavedModel opens at a path which its loader does not give."""
        meta, tracer = self._graph.meta, self._tracer
        if not (meta.is_saved_model and tracer.file_ops):
            return
        steps = [self.restoring, self._initializing]
        if any(node.op in tracer.file_ops for node in self._reach.serving.nodes.values()):
            steps += self._serving
        for uses in steps:
            for use in uses:
                if use.action is Action.OPEN_FILE:
                    self._check_path(use, may_be_own=bool(meta.assets) or uses is self.restoring)

    def _check_path(self, use: Use, *, may_be_own: bool) -> None:
        """Check one path. If it is computed, it may lead to the model's assets or variables."""
        user, constant = self._tracer.node(use.user), self._tracer.node(use.subject)
        assert user
        paths = read_strings(constant.string_tensor) if constant else None
        if may_be_own and not paths:
            return
        what = first_few([f"'{each}'" for each in paths], 3) if paths else "a file"
        message = f"op {quoted(user.op)} reads {what}, which is not in the model"
        suggestion = (
            "it fails wherever that file is missing: make the file an asset, "
            "with tf.saved_model.Asset or assets_collection"
        )
        problem = Problem(rules.FILE_OUTSIDE_MODEL, user.op, "", message, suggestion)
        self._problems.add(problem, self._reach.if_it_may_fail(user), [user.full_name])

    def _check_plain_graph(self) -> None:
        """Check a graph that has no loader. Its user may run any of its initializers first."""
        uses = self._on_state(self._whole_graph)
        ready = {_identity(node) for action, node in uses if action in _MAY_INITIALIZE}
        for each in self._serving:
            for action, node in self._on_state(each):
                if action is Action.READ and _identity(node) not in ready:
                    self._add_unready(
                        node, Effects(Effect.PREVENTS_RUNNING, Effect.PREVENTS_RUNNING)
                    )

    def _unready(
        self, loader: Loader, loading: Sequence[Sequence[Use]]
    ) -> Iterator[tuple[Node, Effect]]:
        """Yield the state that is read before it is initialized, if a loader does these steps."""
        ready: set[Hashable] = set()
        for uses in loading:
            written = self._written([uses], loader)
            for node, action in self._early_uses(uses, ready, loader):
                is_written = _identity(node, loader) in written
                if action is Action.READ:
                    yield (
                        node,
                        Effect.MAY_PREVENT_LOADING if is_written else Effect.PREVENTS_LOADING,
                    )
                elif action is Action.TEST and not is_written:
                    yield node, Effect.MAY_PREVENT_LOADING
        served = self._reach.serving.nodes.values()
        if all(_identity(node, loader) in ready for node in served if node.op in STATE_KINDS):
            return  # This is the usual case, and it is quicker than tracing the signatures.
        written = self._written(self._serving, loader)
        for uses in self._serving:
            for node, action in self._early_uses(uses, set(ready), loader):
                is_sure = action is Action.READ and _identity(node, loader) not in written
                yield node, Effect.PREVENTS_RUNNING if is_sure else Effect.MAY_PREVENT_RUNNING

    def _early_uses(
        self, uses: Iterable[Use], ready: set[Hashable], loader: Loader
    ) -> Iterator[tuple[Node, Action]]:
        """Yield each state whose first use is no write. Add what is initialized to `ready`."""
        used: set[Hashable] = set()
        for action, node in self._on_state(uses):
            identity = _identity(node, loader)
            if action is not Action.WRITE and identity not in ready and identity not in used:
                yield node, action
            used.add(identity)
            if action in _MAY_INITIALIZE and not _is_anonymous(node):
                ready.add(identity)

    def _written(self, steps: Iterable[Iterable[Use]], loader: Loader) -> set[Hashable]:
        uses = (use for each in steps for use in self._on_state(each))
        return {_identity(node, loader) for action, node in uses if action is Action.WRITE}

    def _on_state(self, uses: Iterable[Use]) -> Iterator[tuple[Action, Node]]:
        """Yield the action and the state's own node for each use of some state."""
        for use in uses:
            node = self._tracer.node(use.subject)
            if node and node.op in STATE_KINDS:
                yield use.action, node

    def _add_unready(self, node: Node, effects: Effects) -> None:
        kind, meta = STATE_KINDS[node.op], self._graph.meta
        thing = "an iterator" if kind == "iterator" else f"a {kind}"
        message = f"the model reads {thing} that nothing restores or initializes"
        if not max(effects).is_error:
            message = f"the model may read {thing} before anything has initialized it"
        suggestion = (_TRACK_IN_MODULE if meta.has_object_graph else _ADD_TO_INIT_OP)[kind]
        if not meta.is_saved_model:
            suggestion = _KEEP_INITIALIZER
        problem = Problem(rules.UNINITIALIZED_STATE, node.op, "", message, suggestion)
        self._problems.add(problem, effects, [node.full_name])


def _is_anonymous(node: Node) -> bool:
    """Return whether a node creates new state in each step, which ends with that step."""
    return node.op == "AnonymousHashTable" or items_of(node.attrs, "shared_name") == (_ANONYMOUS,)


def _identity(node: Node, loader: Loader = Loader.CPP) -> Hashable:
    """Return a key that is equal for the nodes that refer to the same state."""
    shared_name = b"".join(
        it for it in items_of(node.attrs, "shared_name") if isinstance(it, bytes)
    )
    is_named_by_node = items_of(node.attrs, "use_node_name_sharing") == (True,)
    # Python's loader gives each table a name of its own, unless the table has that attr.
    is_renamed = loader is Loader.PYTHON and node.op == "HashTableV2" and not is_named_by_node
    if _is_anonymous(node) or is_renamed:
        return node.function, node.name
    if not shared_name and not (is_named_by_node or node.op in REF_VARIABLES):
        return node.function, node.name
    container = items_of(node.attrs, "container") or (b"",)
    return STATE_KINDS[node.op], container, shared_name or node.name.encode()
