# Both work on the layers that the config names: a repository has other pbtxt files too, and lint
# needs every layer to judge one file.
- id: apidefgen-fmt
  name: apidefgen fmt
  description: Puts ApiDef files in canonical form.
  entry: apidefgen fmt
  language: python
  files: \.pbtxt$
  pass_filenames: false
- id: apidefgen-lint
  name: apidefgen lint
  description: Reports what is wrong with the ApiDefs.
  entry: apidefgen lint
  language: python
  files: (\.pbtxt|\.pb|(^|/)apidefgen\.yaml)$
  pass_filenames: false
