# pre-commit leaves deleted files out of a commit's list, so only `always_run` sees a commit that
# just deletes an ApiDef.
- id: apidefgen-fmt
  name: apidefgen fmt
  description: Puts the commit's ApiDef files in canonical form.
  entry: apidefgen hook fmt
  language: python
  files: \.pbtxt$
  always_run: true
  require_serial: true
- id: apidefgen-lint
  name: apidefgen lint
  description: Reports what is wrong with the ApiDefs.
  entry: apidefgen hook lint
  language: python
  always_run: true
  pass_filenames: false # It takes every layer to judge one file.
