ops: ops.pbtxt
layers: [base_api, python_api]
libraries: []
package: acme
api_version: 1
prefixes: {IO: io, Acme: ""}
only: ["Respelt*"]
exclude: "*Too"
templates: ../templates
stubs: {out: out/package, raw_ops: true, copy_libraries: false}
docs: {out: out/site, title: Acme, hidden: false, repo_url: "https://example.org/ops/blob/main"}
lint:
  rules: {respelt-name: error, file-name: off}
  complete_layers: [python_api]
  baseline: baseline.json
review:
  fail_on: warning
  hidden_is_public: true
  accept:
    - {rule: parameter-renamed, op: RespeltName, subject: attr k, reason: It is clearer.}
