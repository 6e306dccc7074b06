ops: ops.pbtxt
targets:
  lang: {templates: lang, layers: layer.pbtxt, out: output, package: acme.ops}
