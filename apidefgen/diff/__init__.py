"""What changed between two versions of an op, as data, and what that does to stored graphs.

It knows no language and words nothing. A target judges its own callers, and `review` has the words.
"""
