"""The Python target: the generated functions, and the hand-written code beside them."""
