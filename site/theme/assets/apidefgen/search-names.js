// Finds the names in what a reader has typed or pasted: a name, a line of code or an error message.
window.apidefgenNames = (packages) => {
  const MAX_LENGTH = 20_000;
  const MAX_NAMES = 20;

  // `>` joins the parts of an op's name, as in `Addons>Scale`.
  const WORD = String.raw`[\p{L}_](?:[\p{L}\p{N}_]|>(?=[A-Z]))*`;
  const pattern = (source) => new RegExp(source.replaceAll("WORD", WORD), "gu");
  const NAME = pattern(String.raw`(?<![\p{L}\p{N}_])(WORD(?:(?:\.|::)WORD)*)(\()?`);
  /** The ways in which TensorFlow's messages name an op, the most certain first. */
  const OP_PATTERNS = [
    String.raw`\[Op: ?(?!__)(WORD)`,
    String.raw`Op<name=(WORD)`,
    String.raw`\}\} = (WORD)\[`,
    String.raw`\b(?:Op|OpKernel|Op type not registered|op:|No registered) ['"](WORD)['"]`,
    String.raw`'(WORD)' Op\b`,
    String.raw`\b__wrapped__([A-Z][A-Za-z0-9>]*)`,
    String.raw`\bOp ([A-Z][\w>]*) is not available`,
  ].map(pattern);
  /** A node, or its output. Unless it was given a name, it is named after its op. */
  const NODE = /\bnode:? ['"]?([\w./>-]+)|(?<![\w./>-])([\w.>-]+(?:\/[\w.>-]+)+|[\w>]+(?=:\d+\b(?!:)))/gi;

  const dotted = (name) => name.replaceAll("::", ".");
  const ownRoots = packages.map(dotted).filter(Boolean);
  const ROOTS = [...ownRoots, "tf", "tensorflow"].sort((a, b) => b.length - a.length);

  /** Splits off the package, and tells the name of an op from that of a function. */
  function parseName(written, isCalled) {
    const name = dotted(written);
    const root = ROOTS.find((each) => `${name}.`.toLowerCase().startsWith(`${each.toLowerCase()}.`));
    const path = root ? name.slice(root.length + 1).replace(/^compat\.v\d\./, "") : name;
    const isCpp = /^(tensorflow::)?ops::\w+$/.test(written) && !ownRoots.includes(root);
    const opName = isCpp ? name.split(".").pop() : /(?:^|\.)raw_ops\.([^.]+)$/.exec(name)?.[1];
    if (opName) return { kind: "op", written, path: opName };
    if (!name.includes(".")) return { kind: isCalled ? "call" : "word", written, path: name };
    if (root) return { kind: "function", written, path };
    return { kind: isCalled ? "call" : "dotted", written, path };
  }

  /**
   * Returns groups of names, from those that surely name an op to those that may be just words.
   * Each name has its `kind`, how it was `written`, and its `path`, which is dotted and has no package.
   */
  return (typed) => {
    // An error's own op is at its end, after any traceback.
    const text = typed.slice(-MAX_LENGTH).replace(/\bfrom ([\w.]+) import (\w+)/g, "$1.$2");
    const ops = OP_PATTERNS.flatMap((each) => [...text.matchAll(each)]).map(([, name]) => ({ kind: "op", written: name, path: name }));
    const nodes = [...text.matchAll(NODE)].map(([, node, tensor]) => {
      const name = (node ?? tensor).split("/").pop().replace(/(_\d+)?\.?$/, "");
      return { kind: "node", written: name, path: name };
    });
    const names = [...text.matchAll(NAME)].map(([, name, bracket]) => parseName(name, Boolean(bracket)));
    const ofKind = (...kinds) => names.filter((name) => kinds.includes(name.kind));
    const distinct = (group) => [...new Map(group.map((name) => [name.written, name])).values()].slice(0, MAX_NAMES);
    return {
      ops: distinct(ops),
      nodes: distinct(nodes),
      functions: distinct(ofKind("op", "function")),
      calls: distinct(ofKind("call", "dotted")),
      words: ofKind("word"),
      // The name, if nothing else was typed.
      only: names.length === 1 && text.replace(/^[\s`'"]+|[\s`'"().:;,]+$/g, "") === names[0].written ? names[0] : undefined,
    };
  };
};
