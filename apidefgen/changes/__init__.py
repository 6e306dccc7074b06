"""Compares two versions of a project. Review, `changelog`, the site and `migrate` all use this.

Each subject (`package`, `names`, `signatures`, `op_defs`, `kernels`, `docs`) has a module that
defines its changes as data, finds them, and decides whom they break. `wording` describes them, and
`compare` puts it all together.
"""
