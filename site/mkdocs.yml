# Not at the root of the repository: from there, MkDocs would empty `site/` to build into it.
site_name: apidefgen
docs_dir: ../docs
site_dir: ../build/manual
theme:
  name: null
  custom_dir: theme
  static_templates: [404.html]
plugins:
  - apidefgen:
      path: example
markdown_extensions:
  - codehilite:
      guess_lang: false
  - toc:
      anchorlink: true
validation:
  anchors: warn
  omitted_files: warn
nav:
  - Manual:
      - Getting started: index.md
      - Custom ops: tutorial.md
      - Override rules: overrides.md
      - The package: package.md
      - C++: cpp.md
      - Other languages: targets.md
      - The site: site.md
      - Review: review.md
      - Changing an API: releases.md
      - Migrating code: migrate.md
      - Models: usage.md
      - Lint, fmt and new: lint.md
      - Editors: editor.md
      - Op libraries: libraries.md
      - CI and hooks: ci.md
      - Config: config.md
      - Commands: commands.md
      - Python API: python-api.md
      - Architecture: architecture.md
      - Performance: performance.md
