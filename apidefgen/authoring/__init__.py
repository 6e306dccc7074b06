"""Writes the files that users then edit: formatted ApiDefs, starter ApiDefs and new projects."""
