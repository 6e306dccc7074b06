// Ranks the entries of search-index.js. Both load on the first search, with search-names.js.
window.apidefgenSearch = (index) => {
  /** Longer text is a message or code, and is searched for names only. */
  const MAX_WORDS = 8;
  /** Laying out the results takes most of a keystroke's time. */
  const MAX_RESULTS = 20;
  /** What TensorFlow's optimizers and TFLite put before an op's name, as in `_FusedMatMul`. */
  const RUNTIME_PREFIX = /^(_(Mkl|Native|Fused)+|Flex)(?=[A-Z])/;

  const squeeze = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const nameWords = (name) => wordsOf(name.replace(/(?<=[a-z])(?=[A-Z0-9])|(?<=\w)(?=[A-Z][a-z])/g, " "));
  const lastPart = (name) => name.split(/\.|::/).pop();
  const stem = (word) => word.replace(/(?<=.{4})(ication|ation|ion|ing|ies|ed|es|s|y|e)$/, "");
  const isDotted = (name) => lastPart(name) !== name;
  const digitsOf = (word) => word.replace(/\D/g, "");

  const namesIn = window.apidefgenNames(index.languages.map(([, root]) => root));

  function spellingsOf({ names = [] }) {
    return names.flatMap((ofLanguage, position) => {
      const [language, root] = index.languages[position];
      return ofLanguage.map((rest) => {
        const short = rest.replace(/^(\.|::)/, "");
        return { language, full: root + rest, short, path: short.replaceAll("::", ".") };
      });
    });
  }

  const entries = index.entries.map((record, position) => {
    const { kind, name, url, detail = "", summary = "", aliases = [], badge = "", replacement = "" } = record;
    const spellings = spellingsOf(record);
    const paths = [...spellings.map(({ path }) => path), ...aliases];
    const ownName = kind === "op" || kind === "section" ? name : lastPart(name);
    const publicPaths = paths.filter((path) => !/^_?internal\./.test(path));
    const keysOf = (names) => [...new Set(names.map(squeeze))];
    return {
      kind, name, url, detail, summary, badge, replacement, position, spellings, ownName,
      key: squeeze(ownName),
      unversionedKey: squeeze(ownName.replace(/V\d+$/, "")),
      pathKeys: keysOf(paths),
      shortKeys: keysOf([ownName, ...paths].map(lastPart)),
      searchedKeys: keysOf([ownName, ...publicPaths]),
      nameWords: nameWords(ownName),
      unversionedWords: nameWords(ownName).filter((part) => !/^v$|^\d/.test(part)),
      summaryText: kind === "section" ? "" : ` ${wordsOf(summary).join(" ")}`,
    };
  });

  /** Returns a function from a key to the entries that have it. */
  function lookUpBy(keysOf) {
    const table = new Map();
    for (const entry of entries) {
      for (const key of new Set(keysOf(entry))) table.get(key)?.push(entry) ?? table.set(key, [entry]);
    }
    return (key) => table.get(key) ?? [];
  }
  const opsNamed = lookUpBy(({ kind, name }) => (kind === "op" ? [name, name.replaceAll(">", "_")] : []));
  const spelledAs = lookUpBy(({ spellings }) => spellings.map(({ full }) => full));
  const atPath = lookUpBy(({ spellings }) => spellings.map(({ path }) => path));
  const atPythonPath = lookUpBy(({ spellings }) => spellings.filter(({ language }) => language === "python").map(({ path }) => path));
  const withShortKey = lookUpBy(({ kind, shortKeys }) => (kind === "section" || kind === "namespace" ? [] : shortKeys));
  const nameVocabulary = new Set(entries.flatMap((entry) => entry.nameWords));
  const vocabulary = new Set([...nameVocabulary, ...index.words.map(([word]) => word)]);

  /** Returns the entries that have exactly this name. */
  function exactMatches({ kind, written, path }) {
    if (kind === "op") return opsNamed(path);
    // In `text.ngrams`, the first part may be what the package was imported as.
    const isAlias = kind !== "function" && path.includes(".") && !atPath(path.split(".")[0]).length;
    const inPackage = isAlias ? atPath(path.slice(path.indexOf(".") + 1)) : [];
    // `tf.stack` is not the C++ function `stack`.
    const withoutPackage = kind !== "function" ? atPath(path) : /^(tf|tensorflow)\./.test(written) ? atPythonPath(path) : [];
    const candidates = kind === "node" || kind === "word" ? [opsNamed(path), atPath(path)] : [spelledAs(written), withoutPackage, inPackage];
    // A wrapper may have the name that a hidden op has in another language.
    return [...(candidates.find((found) => found.length) ?? [])].sort((a, b) => Boolean(a.badge) - Boolean(b.badge));
  }

  /** Returns the entries that have this name, or else its last part in any case and any module. */
  function closeMatches(name) {
    const exact = exactMatches(name);
    return exact.length ? exact : withShortKey(squeeze(lastPart(name.path)));
  }

  /** Returns whether two words differ by one letter: changed, added, left out, or swapped with the next. */
  function isOneTypo(a, b) {
    if (Math.abs(a.length - b.length) > 1) return false;
    let at = 0;
    while (at < a.length && a[at] === b[at]) at++;
    const restIsEqual = (skipA, skipB) => a.slice(at + skipA) === b.slice(at + skipB);
    const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && restIsEqual(2, 2);
    // MaxPool3D is another op than max_pool2d, and no typo for it.
    return (isSwap || restIsEqual(1, 1) || restIsEqual(1, 0) || restIsEqual(0, 1)) && digitsOf(a) === digitsOf(b);
  }

  /** Returns a word of the query, with tests for where an entry has it. */
  function term(word, isOfFunction) {
    const start = stem(word);
    const inSummaryText = ` ${start}`;
    const positions = new Uint8Array(entries.length);
    for (const [known, found] of index.words) {
      if (known.startsWith(start)) for (const position of found) positions[position] = 1;
    }
    const inText = (entry) => positions[entry.position] === 1;
    const isAbbreviated = (entry) => entry.nameWords.some((part) => part.length > 2 && word.startsWith(part));
    // Div abbreviates `tf.divide`. Conv abbreviates the plain word "convolution" only if its docs have that.
    const inName = (entry) =>
      entry.searchedKeys.some((key) => key.includes(word)) || ((isOfFunction || inText(entry)) && isAbbreviated(entry));
    const inSummary = (entry) => inText(entry) && entry.summaryText.includes(inSummaryText);
    return { inText, inName, inSummary };
  }

  /** Returns the tests for a match, the best first. `text` is words, or the dotted path of a name. */
  function waysToMatch(text, isQualified) {
    const parts = isQualified ? text.split(".") : [text];
    const [key, shortKey] = [squeeze(text), squeeze(parts.at(-1))];
    // `tf.strings.split` is StringSplit, and `max_pool2d` is MaxPool.
    const keyWithModule = squeeze(parts.at(-2) ?? "").replace(/s$/, "") + shortKey;
    const keyWithoutSize = shortKey.replace(/(?<=[a-z]{3})(\dd|v\d)$/, "");
    const words = wordsOf(parts.at(-1)).slice(0, MAX_WORDS);
    const [firstWord] = words;
    const terms = words.map((word) => term(word, isQualified));
    const hasTypo = (entry) =>
      shortKey.length > 1 &&
      (entry.shortKeys.some((each) => isOneTypo(each, shortKey)) || entry.pathKeys.some((each) => isOneTypo(each, key)));
    const isKnownWord = nameVocabulary.has(shortKey);
    return [
      (entry) => entry.kind === "section" && entry.name === text,
      (entry) => isQualified && entry.pathKeys.includes(key),
      (entry) => entry.key === key || (entry.kind === "section" && stem(entry.key) === stem(key)),
      (entry) => entry.pathKeys.includes(key),
      (entry) => parts.length > 1 && entry.unversionedKey === keyWithModule,
      (entry) => entry.kind !== "section" && entry.shortKeys.includes(shortKey),
      (entry) => entry.kind !== "section" && entry.unversionedKey === keyWithoutSize,
      (entry) => !isKnownWord && hasTypo(entry),
      (entry) => entry.searchedKeys.some((each) => each.startsWith(key)),
      (entry) => entry.shortKeys.some((each) => each.startsWith(shortKey)),
      (entry) => entry.searchedKeys.some((each) => each.includes(key)) || terms.every((each) => each.inName(entry)),
      (entry) => isQualified && entry.unversionedKey === firstWord,
      (entry) => terms.every((each) => each.inName(entry) || each.inSummary(entry)),
      (entry) => terms.every((each) => each.inName(entry) || each.inText(entry)),
      hasTypo,
    ];
  }

  /** Returns a sort key for equal matches: current ops first, and plain ones before gradient or quantized ones. */
  function penalty(entry, words, key) {
    const isAskedFor = (part) => key.includes(part) || words.some((word) => part.startsWith(word));
    const otherWords = entry.unversionedWords.filter((part) => !isAskedFor(part));
    const isObsolete = entry.badge === "deprecated" || entry.badge === "removed";
    const inOrderOfWeight = [isObsolete, otherWords.length, entry.badge === "hidden", entry.ownName.length];
    return inOrderOfWeight.reduce((sum, each) => sum * 1000 + each);
  }

  function rank(text, isQualified = false) {
    const [words, key] = [wordsOf(text), squeeze(text)];
    if (!squeeze(isQualified ? lastPart(text) : text)) return [];
    const ways = waysToMatch(text, isQualified);
    const ranked = [];
    for (const entry of entries) {
      const way = ways.findIndex((matches) => matches(entry));
      if (way >= 0) ranked.push({ entry, way, penalty: penalty(entry, words, key) });
    }
    return ranked.sort((a, b) => a.way - b.way || a.penalty - b.penalty).map(({ entry }) => entry);
  }

  function corrected(word) {
    if (word.length < 4 || vocabulary.has(word)) return word;
    for (const known of vocabulary) if (isOneTypo(known, word)) return known;
    return word;
  }

  /** Returns the entries for some words. If there are none, it corrects the words' typos. */
  function rankWords(text) {
    const found = rank(text);
    const words = wordsOf(text);
    const corrections = found.length ? words : words.map(corrected);
    return corrections.some((word, at) => word !== words[at]) ? rank(corrections.join(" ")) : found;
  }

  /** Returns the names that a text is about, the main one first, or none if it is only words. */
  function subjectsOf({ only, ops, nodes, functions, calls }) {
    if (only) return [only];
    // Nodes and variables can have any name, so they count only if an entry has it too.
    const isKnown = (name) => closeMatches(name).length > 0;
    const knownCalls = calls.filter((name) => (name.kind === "call" ? isKnown(name) : exactMatches(name).length));
    return [...ops, ...nodes.filter(isKnown), ...functions, ...knownCalls];
  }

  function findName(name) {
    const isQualified = name.kind !== "op" && name.kind !== "node";
    const found = name.kind === "word" ? rankWords(name.path) : rank(name.path, isQualified);
    return found.length ? found : rank(nameWords(lastPart(name.path).replace(RUNTIME_PREFIX, "")).join(" "));
  }

  /** Returns the entries that a message names with no sign that they are names. */
  function mentionedIn(words) {
    const isPlainWord = ({ path }) => /^[A-Z]?[a-z]+$/.test(path);
    const distinctive = words.filter((word) => !isPlainWord(word));
    const capitalized = words.filter((word) => isPlainWord(word) && /^[A-Z]/.test(word.path));
    return [...distinctive, ...capitalized].flatMap(exactMatches);
  }

  /** Returns the entries once each, with the replacement of a removed op before that op. */
  function withReplacements(found, asked) {
    const ordered = new Set();
    const seen = new Set();
    const add = (entry) => {
      if (seen.has(entry)) return;
      seen.add(entry);
      if (!asked.includes(entry)) opsNamed(entry.replacement).forEach(add);
      ordered.add(entry);
      opsNamed(entry.replacement).forEach(add);
    };
    found.forEach(add);
    return [...ordered];
  }

  /** Returns the name to show beside an entry: the one that was asked for, in the reader's language. */
  function detailOf(entry, subject, language) {
    const inLanguage = entry.spellings.filter((spelling) => spelling.language === language);
    const choices = [...inLanguage, ...entry.spellings];
    const shortKey = squeeze(lastPart(subject?.path ?? ""));
    const spelling =
      choices.find(({ full }) => full === subject?.written) ??
      choices.find(({ path }) => path === subject?.path) ??
      (entry.kind === "class" ? choices.find(({ path }) => squeeze(lastPart(path)) === shortKey) : undefined) ??
      choices[0];
    return entry.detail || (spelling?.short ?? "");
  }

  /**
   * Returns the best `results` for a text, and the `count` of all. If the text is about an op or a
   * function that the site does not have, `missing` has its kind and name, and the results are only related.
   */
  return (typed, language) => {
    const names = namesIn(typed);
    const [subject, ...others] = subjectsOf(names);
    const exact = subject ? exactMatches(subject) : [];
    let found;
    if (subject) {
      const matches = [...exact, ...findName(subject)];
      found = [...matches.slice(0, 1), ...others.flatMap(closeMatches), ...matches];
    } else {
      found = wordsOf(typed).length <= MAX_WORDS ? rankWords(typed.trim()) : [];
      if (!found.length) found = mentionedIn(names.words);
    }
    const graphNames = (subject ? [subject, ...others] : names.words).filter(({ kind }) => kind !== "function");
    const ordered = withReplacements(found, graphNames.flatMap(({ path }) => opsNamed(path)));
    const isMissing = subject && !exact.length && (subject.kind === "op" ? !closeMatches(subject).length : isDotted(subject.written));
    return {
      count: ordered.length,
      results: ordered.slice(0, MAX_RESULTS).map((entry) => {
        const { name, url, summary, badge } = entry;
        return { name, url, summary, badge, detail: detailOf(entry, subject, language) };
      }),
      missing: isMissing ? { kind: subject.kind === "op" ? "op" : "function", name: subject.written } : undefined,
    };
  };
};
