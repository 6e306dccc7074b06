"""Reads a Python package without running it.

`parsing`, `binding` and `scanning` read one file, so their results are shared by every version of a
package that has the file. `names`, `classes` and `assignments` follow names from one file into
another, and `package` joins them. The other modules each ask a `Package` one question, such as what
is public.
"""
