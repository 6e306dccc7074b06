"""Protobuf text format with heredocs: the tree, its reader and printer, and edits."""
