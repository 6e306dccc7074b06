"""Reads ops from their `REGISTER_OP` statements in C++, without a compiler.

`units` finds each file's headers. `tokens` and `preprocessor` turn them into one list of tokens.
`statements` finds the registrations in it, `strings` works out their arguments, and `builder` makes
OpDefs of those, as TensorFlow's `OpDefBuilder` does. Whatever is not certain is reported as
unreadable, and never guessed.
"""
