# Paths are relative to this file. `apidefgen schema` describes every key.
package: acme
ops:
  - ops.pbtxt
layers:
  - base_api
  - python_api
api_version: 1
prefixes:
  IO: io
stubs:
  out: build/python
docs:
  out: build/site
