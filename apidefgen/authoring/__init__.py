"""Writes the files that people go on to edit: formatted ApiDefs, starters and new projects."""
