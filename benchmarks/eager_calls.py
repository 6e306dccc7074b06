"""Prints the time of one eager call, as a ratio to that of `tf.raw_ops`. It runs beside `tfops`."""

import json
from statistics import median
from time import process_time
from timeit import timeit

import tensorflow as tf
from tfops import _internal as ours

CALLS, ROUNDS = 50, 500

theirs = tf.raw_ops
x = tf.ones([2, 2])
# With no attrs, with optional ones, and with a dtype that our signature spells as a string.
pairs = {
    "AddV2": (lambda: ours.add_v2(x, x), lambda: theirs.AddV2(x=x, y=x)),
    "MatMul": (lambda: ours.mat_mul(x, x), lambda: theirs.MatMul(a=x, b=x)),
    "Shape": (lambda: ours.shape(x), lambda: theirs.Shape(input=x)),
}


def seconds(call):
    return timeit(call, timer=process_time, number=CALLS)


def ratio(our_call, their_call):
    # The sides take turns, so that a change in load hits both. Going first costs about 1%.
    ours_first, theirs_first = seconds(our_call), seconds(their_call)
    theirs_second, ours_second = seconds(their_call), seconds(our_call)
    return (ours_first + ours_second) / (theirs_first + theirs_second)


ratios = {op: median(ratio(*calls) for _ in range(ROUNDS)) for op, calls in pairs.items()}
print(json.dumps(ratios))
