"""Times `generate` and `review` on the corpus, with and without 100 modules of 500 lines.

Usage: python -m benchmarks.modules TENSORFLOW_CHECKOUT
"""

import sys
import tempfile
from pathlib import Path

from benchmarks import projects
from benchmarks.measure import Cost, Job, measure

MODULES, LINES = 100, 500
COMMANDS = {"generate": [], "generate stubs": [], "review": ["--base", "HEAD"]}

_HEADER = '''"""Wrappers of group {module}."""

import tensorflow as tf

from .. import _internal, realdiv

__all__ = {names}
'''
_FUNCTION = '''

def {name}(values, weights=None, axis=-1, *, keep_dims=False, epsilon=1e-6, name=None):
    """Scales `values` so that their weighted sum along an axis is one.

    Each slice is divided by its own sum. A slice whose sum is smaller than `epsilon`
    is returned as it is, so that the result never has an infinity in it.

    Example:

    >>> {name}([1.0, 3.0]).numpy().tolist()
    [0.25, 0.75]

    Args:
        values: A `float32` tensor of any shape.
        weights: A tensor that broadcasts to the shape of `values`. By default, all
            weights are one.
        axis: The axis along which to add. It may be negative.
        keep_dims: Whether to return the sums too, with the same rank as `values`.
        epsilon: The smallest sum by which to divide.
        name: A name for the operations.

    Returns:
        A tensor of the same shape as `values`.

    Raises:
        ValueError: If `axis` is not an axis of `values`.
    """
    with tf.name_scope(name or "{name}"):
        values = tf.convert_to_tensor(values, dtype=tf.float32, name="values")
        rank = values.shape.rank
        if rank is not None and not -rank <= axis < rank:
            raise ValueError(f"axis {{axis}} is not valid for rank {{rank}}")

        # Missing weights cost no multiplication.
        weighted = values
        if weights is not None:
            weights = tf.cast(weights, values.dtype)
            weighted = _internal.mul(values, weights)

        total = _internal.sum(weighted, axis, keep_dims=True)
        is_small = tf.abs(total) < epsilon
        divisor = tf.where(is_small, tf.ones_like(total), total)
        result = realdiv(values, divisor)
        if keep_dims:
            return result, total
        return result
'''
_CLASS = '''

class {name}(tf.Module):
    """Normalizes batches, and remembers how many it has seen.

    Attributes:
        count: The number of calls so far.
    """

    def __init__(self, axis=-1, epsilon=1e-6, name=None):
        """Creates the normalizer.

        Args:
            axis: The axis along which to add.
            epsilon: The smallest sum by which to divide.
            name: The name of the module.
        """
        super().__init__(name=name)
        self._axis = axis
        self._epsilon = epsilon
        self.count = tf.Variable(0, trainable=False)

    @property
    def axis(self):
        """The axis along which it adds."""
        return self._axis

    def normalize(self, values, weights=None):
        """Normalizes one batch.

        Args:
            values: A `float32` tensor, or a ragged tensor.
            weights: A tensor that broadcasts to the shape of `values`.

        Returns:
            A tensor of the same shape as `values`.
        """
        self.count.assign_add(1)
        if isinstance(values, tf.RaggedTensor):
            return values.with_flat_values(self.normalize(values.flat_values, weights))
        return {helper}(values, weights, self._axis, epsilon=self._epsilon)
'''


def module_text(module: int) -> str:
    """Return a module with four public functions, two public classes and private helpers."""
    functions = [f"scale_{module}_{number}" for number in range(4)]
    classes = [f"Normalizer{module}x{number}" for number in range(2)]
    text = _HEADER.format(module=module, names=[*functions, *classes])
    text += "".join(_FUNCTION.format(name=name) for name in functions)
    text += "".join(_CLASS.format(name=name, helper="_helper_0") for name in classes)
    text += "".join(_FUNCTION.format(name=f"_helper_{number}") for number in range(5))
    assert text.count("\n") >= LINES
    return text


def jobs(checkout: Path, work: Path) -> dict[str, Job]:
    """Create both projects, each with an edit to review, and return the jobs that run in them."""
    alone, with_modules = work / "alone", work / "with-modules"
    for number in range(MODULES):
        path = with_modules / f"modules/group{number % 10}/wrappers{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(module_text(number))
    (with_modules / "apidefgen.yaml").write_text("stubs: {modules: modules}\ndocs: {}\n")
    alone.mkdir(parents=True)
    (alone / "apidefgen.yaml").write_text("stubs: {}\ndocs: {}\n")
    found = {}
    for folder, suffix in ((alone, "without modules"), (with_modules, "with modules")):
        projects.copy_corpus(checkout, folder, times=1)
        for name, flags in COMMANDS.items():
            command = [sys.executable, "-m", "apidefgen", *name.split(), *flags, *projects.FLAGS]
            found[f"{name}, {suffix}"] = Job(command, folder, "build", int(name == "review"))
    path.write_text(path.read_text().replace("weights=None, axis", "scales=None, axis", 1))
    return found


def targets(costs: dict[str, Cost]) -> list[tuple[str, float, float]]:
    """Return each command's time with the modules as a multiple of that without, and its limit."""
    return [
        (
            f"{MODULES} modules, {name}: time, relative to the corpus alone",
            costs[f"{name}, with modules"].seconds / costs[f"{name}, without modules"].seconds,
            2,
        )
        for name in COMMANDS
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        measured = measure(jobs(Path(sys.argv[1]), Path(temporary)), rounds=3)
    for job_name, cost in measured.items():
        print(f"{job_name}: {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} CPU s")
    for description, ratio, limit in targets(measured):
        print(f"{description}: {ratio:.2f}, at most {limit}")
