# Header-only C++20 over TensorFlow's C API.
language: C++
signature: signature.jinja
import_line: >
  #include "{{ package | replace('.', '/') }}/{{ function.namespace | join('/') or 'top-level' }}.h"

files:
  - template: all.h.jinja
    path: "{{ package | replace('.', '/') }}/{{ package.split('.') | last }}.h"
  # No namespace can be called top-level.
  - template: namespace.h.jinja
    path: "{{ package | replace('.', '/') }}/{{ namespace.path | join('/') or 'top-level' }}.h"
    each: namespace
  - template: context.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/context.h"
  - template: tensor.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/tensor.h"
  - template: attrs.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/attrs.h"
  - template: call.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/call.h"
  - template: CMakeLists.txt.jinja
    path: CMakeLists.txt
  - template: LEFT_OUT.md.jinja
    path: LEFT_OUT.md

names:
  namespaces: snake_case
  functions: snake_case
  parameters: as_written
  separator: "::"
  hidden_namespace: internal

# Designated initializers go by name, but must follow the order of the struct.
calls:
  required: by_position
  optional: by_name_in_order

reserved:
  words: [
    # Keywords, with those of C++26 and of GNU C++.
    alignas, alignof, and, and_eq, asm, auto, bitand, bitor, bool, break, case, catch, char,
    char8_t, char16_t, char32_t, class, co_await, co_return, co_yield, compl, concept, const,
    const_cast, consteval, constexpr, constinit, continue, contract_assert, decltype, default,
    delete, do, double, dynamic_cast, else, enum, explicit, export, extern, "false", float, for,
    friend, goto, if, inline, int, long, mutable, namespace, new, noexcept, not, not_eq, nullptr,
    operator, or, or_eq, private, protected, public, register, reinterpret_cast, requires, return,
    short, signed, sizeof, static, static_assert, static_cast, struct, switch, template, this,
    thread_local, throw, "true", try, typedef, typeid, typename, typeof, union, unsigned, using,
    virtual, void, volatile, wchar_t, while, xor, xor_eq,
    # Macros of the standard library, the C library and the compilers.
    alloca, assert, assert_perror, be16toh, be32toh, be64toh, errno, htobe16, htobe32, htobe64,
    htole16, htole32, htole64, i386, issubnormal, L_ctermid, L_cuserid, L_tmpnam, le16toh, le32toh,
    le64toh, linux, math_errhandling, offsetof, P_tmpdir, pthread_cleanup_pop,
    pthread_cleanup_pop_restore_np, pthread_cleanup_push, pthread_cleanup_push_defer_np,
    sched_priority, setjmp, sigsetjmp, stderr, stdin, stdout, strdupa, strndupa, unix, va_arg,
    va_copy, va_end, va_start,
    # Our types.
    DType, Function, Shape, Tensor, TensorValue,
  ]
  # Most macros are in capitals, such as NULL, EOF and M_PI. Attrs such as T and TI stay.
  pattern: "[A-Z][A-Z0-9_]{2,}|(M_|PRI|SCN|SYS_|TF_|TFE_).*"
  functions: [context, detail, load_library, std]

types:
  input: Tensor
  output: Tensor
  bool: bool
  int: std::int64_t
  float: float
  string: std::string
  type: DType
  shape: Shape
  tensor: TensorValue
  func: Function
  list: std::vector<{}>

leave_out:
  - when: (op.inputs + op.outputs) | selectattr("is_ref") | list
    reason: it works on reference tensors, which exist only in a graph
  - when: op.deprecation and op.deprecation.removed
    reason: TensorFlow runs it only in old graphs
  - when: op.name in ("Placeholder", "PlaceholderV2")
    reason: it stands for a value that is fed to a graph
  - when: op.attrs | selectattr("type", "eq", "list(tensor)") | list
    reason: the eager C API cannot set an attr that is a list of tensors
