"""Finds the templates and the theme."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package. A checkout has them at its root.
_DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent

TEMPLATES = _DATA / "templates"
THEME = _DATA / "site" / "theme"
