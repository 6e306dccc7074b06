// Finds the names in what a reader has typed or pasted: a name, a line of code or an error message.
window.apidefgenNames = (packages) => {
  const MAX_LENGTH = 20_000;

  // `>` joins the parts of an op's name, as in `Addons>Scale`.
  const WORD = String.raw`[\p{L}_](?:[\p{L}\p{N}_]|>(?=[A-Z]))*`;
  const pattern = (source) => new RegExp(source.replaceAll("WORD", WORD), "gu");
  // A call may have the arguments of a C++ template.
  const NAME = pattern(String.raw`(?<![\p{L}\p{N}_])(WORD(?:(?:\.|::)WORD)*)((?:<[\w:, ]{1,80}>)?\()?`);
  /** The ways in which TensorFlow's messages name the op that failed, the most certain first. */
  const FAILED_OP = [
    String.raw`Op<name=(WORD)`,
    String.raw`\}\} = (WORD)\[`,
    String.raw`\b(?:Op|OpKernel|Op type not registered|op:|No registered) ['"](WORD)['"]`,
    String.raw`'(WORD)' Op\b`,
    String.raw`\bOp ([A-Z][\w>]*) is not available`,
  ].map(pattern);
  /** The op that Python ran. It may only have run a graph in which a node failed, as IteratorGetNext does. */
  const OUTER_OP = [String.raw`\[Op: ?(?!__)(WORD)`, String.raw`\b__wrapped__([A-Z][A-Za-z0-9>]*)`].map(pattern);
  /** Unless a node was given a name, it is named after its op. */
  const NODE = /\bnode:? ['"]?([\w./>-]+)/gi;
  /** A node's path or output, as in `model/Softmax:0`. A division or a file's path looks the same. */
  const TENSOR = /(?<![\w./>-])([\w.>-]+(?:\/[\w.>-]+)+|[\w>]+(?=:\d+\b(?!:)))(:\d)?/g;
  /** The start of a traceback's frame, or IPython's arrow at the line that failed. */
  const FRAME = /\bFile "[^"]*", line \d+|\bFile \S+:\d+, in|\bCell In ?\[\d+\]|-> \d+ /;
  const FINDING = /\b(?:error|warning|note):/;
  /** The id of a rule, at the end of a finding. */
  const RULE_OF_FINDING = /(?<=\[)[a-z][a-z-]*(?=\])/g;
  /** Elsewhere, only hyphens tell an id from a word. */
  const RULE = /(?<![\w./-])[a-z]+(?:-[a-z]+)+(?![\w/-])/g;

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
    if (opName) return { kind: "op", written, path: opName, isCalled };
    if (!name.includes(".")) return { kind: "word", written, path: name, isCalled };
    return { kind: root ? "function" : "dotted", written, path, isCalled };
  }

  function nodeNamed(path) {
    const name = path.split("/").pop().replace(/(_\d+)?\.?$/, "");
    return { kind: "node", written: name, path: name };
  }

  function tensorsIn(text) {
    // Other text is taken for a tensor only if it has an op's capital letter.
    const isTensor = ([whole, path, output]) => output || whole === text.trim() || /\/[A-Z][^/]*$/.test(path);
    return [...text.matchAll(TENSOR)].filter(isTensor).map(([, path]) => nodeNamed(path));
  }

  /** Returns the names in a piece of code: first its calls, and of those first the ones with a package or a Java class. */
  function namesInCode(code) {
    const isQualified = ({ kind, path }) => kind === "op" || kind === "function" || /^[A-Z]\w*\.create$/.test(path);
    const order = (name) => (name.isCalled ? 0 : 2) + (isQualified(name) ? 0 : 1);
    const names = [...code.matchAll(NAME)].map(([, name, bracket]) => parseName(name, Boolean(bracket)));
    return names.sort((a, b) => order(a) - order(b));
  }

  const distinct = (group) => [...new Map(group.map((name) => [name.written, name])).values()];

  /**
   * Returns groups of names, from those that surely name an op to those that may be just words.
   * Each name has its `kind`, how it was `written`, and its `path`, which is dotted and has no package.
   */
  return (typed) => {
    // An error's own op is at its end, after any traceback.
    const text = typed
      .slice(-MAX_LENGTH)
      .replace(/\bfrom ([\w.]+) import (\w+)/g, "$1.$2")
      .replace(/#include ["<]([\w/]+)\.h[">]/g, (_, path) => path.replaceAll("/", "::"));
    const opsBy = (patterns) =>
      distinct(patterns.flatMap((each) => [...text.matchAll(each)]).map(([, name]) => ({ kind: "op", written: name, path: name })));
    // The last frame of a traceback is the one that failed.
    const names = text.split(FRAME).reverse().flatMap(namesInCode);
    return {
      rules: (FINDING.test(text) ? [RULE_OF_FINDING, RULE] : [RULE]).flatMap((each) => text.match(each) ?? []),
      failedOps: opsBy(FAILED_OP),
      nodes: distinct([...text.matchAll(NODE)].map(([, path]) => nodeNamed(path))),
      outerOps: opsBy(OUTER_OP),
      calls: distinct(names.filter(({ isCalled }) => isCalled)),
      tensors: distinct(tensorsIn(text)),
      references: distinct(names.filter(({ kind, isCalled }) => !isCalled && kind !== "word")),
      words: names.filter(({ kind, isCalled }) => !isCalled && kind === "word"),
      // The name, if nothing else was typed.
      only: names.length === 1 && text.replace(/^[\s`'"]+|[\s`'"().:;,]+$/g, "") === names[0].written ? names[0] : undefined,
    };
  };
};
