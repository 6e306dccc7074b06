files:
  - {template: all.jinja, path: "{{ package }}.txt", each: once}
  - {template: namespace.jinja, path: "namespaces/{{ namespace.path | join('/') or 'top' }}.txt", each: namespace}
  - {template: op.html.jinja, path: "ops/{{ op.type_name }}.txt", each: op}
names: {namespaces: UPPER_CASE, functions: camelCase, parameters: camelCase, hidden_namespace: a.impl}
reserved: {words: if else, pattern: "size.*", functions: [main]}
types: {input: In, output: Out, int: I, float: F, bool: B, string: S, type: T, shape: Sh, tensor: Te,
        func: Fn, list: "List<{}>", list(int): Ints, DT_FLOAT: f32}
calls: {required: by_position, optional: by_name_in_order}
leave_out:
  - {when: op.inputs | selectattr("is_ref") | list, reason: it takes a reference}
