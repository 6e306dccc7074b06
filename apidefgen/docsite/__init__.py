"""The site. `reference` renders its pages, and `standalone` or `mkdocs_site` adds a theme."""
