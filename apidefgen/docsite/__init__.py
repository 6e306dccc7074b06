"""The reference site. `reference` renders the pages, and `standalone` or `mkdocs_site` a theme."""
