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
hooks: [hooks.py]
extra_css: [manual.css]
markdown_extensions:
  - codehilite:
      guess_lang: false
  - toc:
      anchorlink: true
validation:
  anchors: warn
  omitted_files: warn
nav:
  - Tutorials:
      - Getting started: index.md
      - An existing library: existing.md
      - Custom ops: tutorial.md
      - Changing an API: releases.md
  - Guides:
      - Ops from C++: op-sources.md
      - The package: package.md
      - Your own Python: modules.md
      - Types for your own loader: ops-stub.md
      - Wheels: wheels.md
      - Op libraries: libraries.md
      - Testing examples: doctest.md
      - C++: cpp.md
      - Other languages: targets.md
      - The site: site.md
      - Previewing the site: serve.md
      - Search: search.md
      - Review: review.md
      - Migrating code: migrate.md
      - Lint, fmt and new: lint.md
      - Editors: editor.md
      - CI and hooks: ci.md
      - Will a model load and run?: runtimes.md
      - "Models: ops and cost": usage.md
  - Reference:
      - Override rules: overrides.md
      - Markdown and math: markdown.md
      - Config: config.md
      - Commands: commands.md
      - Python API: python-api.md
      - Limits: limits.md
      - Performance: performance.md
      - Architecture: architecture.md
