"""Compares two versions of a project. Review, `changelog`, the site and `migrate` all use this.

Each subject (`package`, `names`, `signatures`, `declarations`, `op_defs`, `whole_ops`, `kernels`,
`docs`) defines its changes as data, finds them, decides whom they break, and describes them.
`compare` puts them together, and `finding` decides how severe each one is.
"""
