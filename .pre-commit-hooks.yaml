# pre-commit leaves deleted files out of a commit's list, so only `always_run` sees a commit that
# just deletes an ApiDef.
- id: apidefgen-fmt
  name: apidefgen fmt
  description: Formats the commit's ApiDef files.
  entry: apidefgen hook fmt
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0 # It introduced these names of stages.
  files: \.pbtxt$
  always_run: true
  require_serial: true
- id: apidefgen-lint
  name: apidefgen lint
  description: Checks the ApiDefs for problems.
  entry: apidefgen hook lint
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0 # It introduced these names of stages.
  always_run: true
  pass_filenames: false # A finding in one file can depend on every layer.
