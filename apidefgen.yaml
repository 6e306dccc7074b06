# The example: `make demo` generates its package and its site.
ops: api_defs/ops.pbtxt
layers:
  - api_defs/base_api
  - api_defs/python_api
package: tfops
stubs:
  out: build/python
docs:
  out: build/site
lint:
  complete_layers: [api_defs/base_api]
