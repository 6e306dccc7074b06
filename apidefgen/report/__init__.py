"""The formats in which findings are printed. Lint and review share them."""
