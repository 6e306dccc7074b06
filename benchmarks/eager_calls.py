"""Prints the time of one eager call, as a ratio to that of `tf.raw_ops`. It runs beside `tfops`."""

import json
from statistics import median
from timeit import timeit

import tensorflow as tf
from tfops import _internal

x = tf.ones([2, 2])
pairs = {
    "AddV2": (lambda: _internal.add_v2(x, x), lambda: tf.raw_ops.AddV2(x=x, y=x)),
    "MatMul": (lambda: _internal.mat_mul(x, x), lambda: tf.raw_ops.MatMul(a=x, b=x)),
}
ratios = {
    op: median(timeit(ours, number=500) / timeit(theirs, number=500) for _ in range(60))
    for op, (ours, theirs) in pairs.items()
}
print(json.dumps(ratios))
