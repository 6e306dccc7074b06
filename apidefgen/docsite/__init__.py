"""The reference site. `reference` renders it without MkDocs; `mkdocs_site` puts it into a build."""
