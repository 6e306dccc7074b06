"""Loads the compiled ops, and wraps them."""

from pathlib import Path

import tensorflow as tf

_ops = tf.load_op_library(str(Path(__file__).with_name("_clip_ops.so")))

clip_peaks = _ops.clip_peaks


def soft_clip(signal, ceiling=1.0):
    """Limits a signal, and rounds off the corners that this leaves.

    Args:
        signal: A tensor of floats.
        ceiling: The largest magnitude in the result.
    """
    return ceiling * tf.tanh(_ops.clip_peaks(signal / ceiling, limit=3.0))
