"""Reads a Python package without running it.

`parsing`, `binding` and `scanning` read one file, so their results are shared by every version of a
package that has the file. `names`, `classes` and `package` follow names from one file into another.
The remaining modules each ask a `Package` one question, such as what is public.
"""
