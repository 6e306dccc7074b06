"""Protobuf text format with heredocs: its syntax tree, reader, printer and edits."""
