# Java 17 bindings with the names of tensorflow/java: a class at each endpoint, and a method for
# each class that is not hidden.
language: Java
signature: signature.jinja
import_line: import {{ package }}.{{ function.namespace | join(".") }}.{{ function.written_name }};
call: call.jinja

files:
  - template: class.java.jinja
    path: "{{ package | replace('.', '/') }}/{{ function.namespace | join('/') }}/{{ function.written_name }}.java"
    each: function
  - template: Ops.java.jinja
    path: "{% from 'parts.jinja' import ops_class %}{{ package | replace('.', '/') }}/{{ ops_class(namespace) }}.java"
    each: namespace
  - template: Scope.java.jinja
    path: "{{ package | replace('.', '/') }}/Scope.java"
  - template: Operand.java.jinja
    path: "{{ package | replace('.', '/') }}/Operand.java"

names:
  functions: lowerFirst
  parameters: camelCase
  default_namespace: core
  hidden_keep_endpoints: true

# The attrs that have a default are set through the methods of an Options class.
calls:
  required: by_position
  optional: by_name

reserved:
  escape: "{}Op"
  words:
    - >
      abstract assert boolean break byte case catch char class const continue default do double
      else enum extends false final finally float for goto if implements import instanceof int
      interface long native new null package private protected public return short static strictfp
      super switch synchronized this throw throws transient true try void volatile while
    # The methods of Object.
    - clone equals finalize getClass hashCode notify notifyAll toString wait

types:
  input: Operand
  output: Operand
  bool: Boolean
  int: Long
  float: Float
  string: String
  type: String
  shape: long[]
  tensor: Operand
  func: String
  list: List<{}>

leave_out:
  - when: op.name == "Inv"
    reason: TensorFlow's java_api puts both it and MatrixInverse at linalg.Inv
