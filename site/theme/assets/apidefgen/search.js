// Ranks the entries of search-index.js. Both load on the first search, with search-names.js.
window.apidefgenSearch = (index) => {
  /** Longer text is a message or code, and is searched for names only. */
  const MAX_WORDS = 8;
  /** Laying out the results takes most of a keystroke's time. */
  const MAX_RESULTS = 20;
  /** Each further name in a pasted text costs a look-up, and is seldom what the reader wants. */
  const MAX_SUBJECTS = 20;
  /** Names that surround the call of an op in code and messages: types, and TensorFlow's machinery. */
  const NOT_AN_OP = /(^|\.)([A-Z]\w*|u?int\d+|b?float\d+|complex\d+|bool|string|function|device|name_scope)$|^python\./;
  /** What TensorFlow's optimizers and TFLite put before an op's name, as in `_FusedMatMul`. */
  const RUNTIME_PREFIX = /^(_(Mkl|Native|Fused)+|Flex)(?=[A-Z])/;

  const squeeze = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const nameWords = (name) => wordsOf(name.replace(/(?<=[a-z])(?=[A-Z0-9])|(?<=\w)(?=[A-Z][a-z])/g, " "));
  const lastPart = (name) => name.split(/\.|::/).pop();
  const stem = (word) => word.replace(/(?<=.{4})(ication|ation|ion|ing|ies|ed|es|s|y|e)$/, "");
  const isDotted = (name) => lastPart(name) !== name;
  const firstWithAny = (lists) => lists.find((list) => list.length) ?? [];
  const digitsOf = (word) => word.replace(/\D/g, "");

  const namesIn = window.apidefgenNames(index.languages.map(([, root]) => root));

  function spellingsOf({ names = [] }) {
    return names.flatMap((ofLanguage, position) => {
      const [language, root] = index.languages[position];
      return ofLanguage.map((rest) => {
        const short = rest.replace(/^(\.|::)/, "");
        // Java and the like: callers write `tf.name()`, and each op is also a class.
        const isJavaLike = language !== "python" && rest.startsWith(".");
        return { language, isJavaLike, full: root + rest, short, path: short.replaceAll("::", ".") };
      });
    });
  }

  const entries = index.entries.map((record, position) => {
    const { kind, url, detail = "", summary = "", aliases = [], badge = "", badges, replacement = "" } = record;
    const spellings = spellingsOf(record);
    const name = record.name ?? spellings[0].full;
    const paths = [...spellings.map(({ path }) => path), ...aliases];
    const ownName = kind === "op" || kind === "section" ? name : lastPart(name);
    const publicPaths = paths.filter((path) => !/^_?internal\./.test(path));
    const keysOf = (names) => [...new Set(names.map(squeeze))];
    const pathKeys = keysOf(paths);
    return {
      kind, name, url, detail, summary, badge, badges, replacement, position, spellings, aliases, ownName,
      key: squeeze(ownName),
      unversionedKey: squeeze(ownName.replace(/V\d+$/, "")),
      pathKeys,
      allKeys: [squeeze(ownName), ...pathKeys].join(" "),
      shortKeys: keysOf([ownName, ...paths].map(lastPart)),
      // A class's name should not find each of its members.
      searchedKeys: keysOf(kind === "member" ? [ownName] : [ownName, ...publicPaths]),
      nameWords: nameWords(ownName),
      unversionedWords: nameWords(ownName).filter((part) => !/^v$|^\d/.test(part)),
      summaryText: kind === "section" ? "" : ` ${wordsOf(summary).join(" ")}`,
    };
  });

  // Base classes have the same members, so these would only repeat results.
  const rankedEntries = entries.filter(({ position }) => !index.entries[position].inherited);

  /** Returns a function from a key to the entries that have it. */
  function lookUpBy(keysOf, among = entries) {
    const table = new Map();
    for (const entry of among) {
      for (const key of new Set(keysOf(entry))) table.get(key)?.push(entry) ?? table.set(key, [entry]);
    }
    return (key) => table.get(key) ?? [];
  }

  /** Returns a function from a key to the entries whose own differs by one typo. */
  function lookUpByTypo(keysOf) {
    const withKey = lookUpBy(keysOf, rankedEntries);
    const keysOfLength = lookUpBy((key) => [key.length], new Set(rankedEntries.flatMap(keysOf)));
    return (key) => [-1, 0, 1].flatMap((more) => keysOfLength(key.length + more).filter((each) => isOneTypo(each, key))).flatMap(withKey);
  }

  const byShortKeyTypo = lookUpByTypo(({ shortKeys }) => shortKeys);
  const byPathKeyTypo = lookUpByTypo(({ pathKeys }) => pathKeys);
  const opsNamed = lookUpBy(({ kind, name }) => (kind === "op" ? [name, name.replaceAll(">", "_")] : []));
  const spelledAs = lookUpBy(({ spellings }) => spellings.map(({ full }) => full));
  const atPath = lookUpBy(({ spellings }) => spellings.map(({ path }) => path));
  const namespacesAt = lookUpBy(({ kind, spellings }) => (kind === "namespace" ? spellings.map(({ language, path }) => `${language} ${squeeze(path)}`) : []));
  const sectionsNamed = lookUpBy(({ kind, name }) => (kind === "section" ? [name] : []));
  const membersNamed = lookUpBy(({ kind, spellings }) => (kind === "member" ? spellings.map(({ path }) => path.split(".").slice(-2).join(".")) : []));
  const withShortKey = lookUpBy(({ kind, shortKeys }) => (kind === "section" || kind === "namespace" ? [] : shortKeys), rankedEntries);
  const nameVocabulary = new Set(entries.flatMap((entry) => entry.nameWords));
  const vocabulary = new Set([...nameVocabulary, ...index.words.map(([word]) => word)]);

  /** Returns the name that is shown beside an entry: the one that was asked for, in the reader's language. */
  function spellingOf(entry, subject, language) {
    const inLanguage = entry.spellings.filter((spelling) => spelling.language === language);
    const choices = [...inLanguage, ...entry.spellings];
    return (
      choices.find(({ full }) => full === subject?.written) ??
      choices.find(({ full }) => full.toLowerCase() === subject?.written.toLowerCase()) ??
      choices.find(({ path }) => path === subject?.path) ??
      choices[0]
    );
  }

  /** An op may be hidden in one language, and public in another. */
  const badgeIn = (entry, language) => entry.badges?.[language] ?? entry.badge;

  /** Returns the entries for `tf.name`, which is Python or Java. `tf.stack` is not the C++ function `stack`. */
  function calledOnTf(path, language) {
    const having = (found, isWanted) => found.filter(({ spellings }) => spellings.some(isWanted));
    const isJava = (each) => each.isJavaLike && (each.language === language || /[a-z][A-Z]/.test(lastPart(path)));
    const candidates = [
      having(atPath(path), (each) => isJava(each) && each.path === path),
      // Java's functions in the default namespace are called without it.
      path.includes(".") ? [] : having(withShortKey(squeeze(path)), (each) => isJava(each) && lastPart(each.path) === path),
      having(atPath(path), (each) => each.language === "python" && each.path === path),
    ];
    return firstWithAny(candidates);
  }

  /** Returns the ops whose class a name is in, as in `org.acme.linalg.MatMul` or `MatMul.create`. */
  function opsOfClass({ kind, written }) {
    const [, namespace, name] = /^((?:[a-z_]\w*\.)*)([A-Z]\w*)(?:\.\w+)*$/.exec(written) ?? [];
    if (!name || (namespace ? kind !== "function" : kind !== "dotted")) return [];
    const ops = withShortKey(squeeze(name)).filter((entry) => entry.kind === "op");
    const isInNamespace = ({ isJavaLike, full }) => isJavaLike && (!namespace || full === namespace + lastPart(full));
    const inJava = ops.filter(({ spellings }) => spellings.some(isInNamespace));
    // The class has the endpoint's name, which may be the graph name of an older op.
    const candidates = [
      inJava.filter(({ spellings }) => spellings.some((each) => isInNamespace(each) && squeeze(lastPart(each.path)) === squeeze(name))),
      inJava.filter((entry) => [entry.name, ...entry.aliases].map(lastPart).includes(name)),
      namespace ? [] : opsNamed(name),
    ];
    return firstWithAny(candidates);
  }

  /** Returns the entries that have exactly this name. */
  function exactMatches(name, language) {
    const { kind, written, path, isCalled } = name;
    if (kind === "op") return opsNamed(path);
    let candidates;
    if (kind === "function") {
      candidates = [spelledAs(written), /^(tf|tensorflow)\./.test(written) ? calledOnTf(path, language) : [], opsOfClass(name)];
    } else if (kind === "dotted") {
      // In `text.ngrams`, the first part may be what the package was imported as.
      const [first, ...rest] = path.split(".");
      candidates = [atPath(path), membersNamed(path), opsOfClass(name), atPath(first).length ? [] : atPath(rest.join("."))];
    } else {
      candidates = isCalled ? [atPath(path), opsNamed(path)] : [opsNamed(path), atPath(path)];
    }
    // A wrapper may have the name that a hidden op has in another language.
    const order = (entry) => Number(Boolean(badgeIn(entry, language)));
    return [...firstWithAny(candidates)].sort((a, b) => order(a) - order(b));
  }

  /** Returns the entries that have this name, or else its last part in any case and any module. */
  function closeMatches(name, language) {
    const exact = exactMatches(name, language);
    return exact.length ? exact : withShortKey(squeeze(lastPart(name.path)));
  }

  /** Returns whether two words differ by one letter: changed, added, left out, or swapped with the next. */
  function isOneTypo(a, b) {
    if (Math.abs(a.length - b.length) > 1) return false;
    if (a.length > 2 && a[0] !== b[0] && a.at(-1) !== b.at(-1)) return false; // Most words, and quickly.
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

  /**
   * Returns the tests for a match, the best first, and a quick test that rules out most entries.
   * `text` is words, or the dotted path of a name.
   */
  function waysToMatch(text, isQualified) {
    const parts = isQualified ? text.split(".") : [text];
    const [key, shortKey] = [squeeze(text), squeeze(parts.at(-1))];
    // `tf.strings.split` is StringSplit, and `max_pool2d` is MaxPool.
    const keyWithModule = squeeze(parts.at(-2) ?? "").replace(/s$/, "") + shortKey;
    const keyWithoutSize = shortKey.replace(/(?<=[a-z]{3})(\dd|v\d)$/, "");
    const words = wordsOf(parts.at(-1)).slice(0, MAX_WORDS);
    const [firstWord] = words;
    const terms = words.map((word) => term(word, isQualified));
    const withTypo = new Set(shortKey.length > 1 ? [...byShortKeyTypo(shortKey), ...byPathKeyTypo(key)] : []);
    const hasTypo = (entry) => withTypo.has(entry);
    const isKnownWord = nameVocabulary.has(shortKey);
    // A name can abbreviate a function's to three letters.
    const start = firstWord.slice(0, isQualified ? 3 : keyWithoutSize.length);
    const mayMatch = (entry) => entry.allKeys.includes(start) || terms[0].inText(entry) || hasTypo(entry) || entry.kind === "section";
    const ways = [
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
    return { ways, mayMatch };
  }

  /** Returns a sort key for equal matches: current ops first, and plain ones before gradient or quantized ones. */
  function penalty(entry, words, key, language) {
    const isAskedFor = (part) => key.includes(part) || words.some((word) => part.startsWith(word));
    const otherWords = entry.unversionedWords.filter((part) => !isAskedFor(part));
    const badge = badgeIn(entry, language);
    const isObsolete = badge === "deprecated" || badge === "removed";
    const inOrderOfWeight = [isObsolete, otherWords.length, entry.kind === "member", badge === "hidden", entry.ownName.length];
    return inOrderOfWeight.reduce((sum, each) => sum * 1000 + each);
  }

  function rank(text, language, isQualified = false) {
    const [words, key] = [wordsOf(text), squeeze(text)];
    if (!squeeze(isQualified ? lastPart(text) : text)) return [];
    const { ways, mayMatch } = waysToMatch(text, isQualified);
    const groups = ways.map(() => []);
    for (const entry of rankedEntries.filter(mayMatch)) groups[ways.findIndex((matches) => matches(entry))]?.push(entry);
    const sorted = (group) =>
      group.map((entry) => [penalty(entry, words, key, language), entry]).sort(([a], [b]) => a - b).map(([, entry]) => entry);
    // The matches that are not listed are only counted. Some before them may still be merged.
    return groups.reduce((found, group) => found.concat(found.length < 2 * MAX_RESULTS ? sorted(group) : group), []);
  }

  function corrected(word) {
    if (word.length < 4 || vocabulary.has(word)) return word;
    for (const known of vocabulary) if (isOneTypo(known, word)) return known;
    return word;
  }

  /** Returns the entries for some words. If there are none, it corrects the words' typos. */
  function rankWords(text, language) {
    const found = rank(text, language);
    const words = wordsOf(text);
    const corrections = found.length ? words : words.map(corrected);
    return corrections.some((word, at) => word !== words[at]) ? rank(corrections.join(" "), language) : found;
  }

  /** Returns the names that a text is about, the main one first, or none if it is only words. */
  function subjectsOf({ only, failedOps, nodes, outerOps, calls, tensors, references, words }, language) {
    if (only) return [only];
    // Nodes and variables can have any name, so they count only if an entry has it too.
    const isKnown = (name) => closeMatches(name, language).length > 0;
    const isExact = (name) => exactMatches(name, language).length > 0;
    const hasPackage = ({ kind }) => kind === "op" || kind === "function";
    const mayBeOp = (name) => name.kind === "op" || isExact(name) || (hasPackage(name) && !NOT_AN_OP.test(name.path));
    const subjects = [
      ...failedOps,
      ...nodes.filter(isKnown),
      ...outerOps,
      ...calls.filter((name) => (hasPackage(name) ? mayBeOp(name) : isKnown(name))),
      ...tensors.filter(isKnown),
      ...references.filter(mayBeOp),
    ];
    if (subjects.length || mentionedIn(words, language).length) return subjects.slice(0, MAX_SUBJECTS);
    return [...calls, ...references].filter(hasPackage).slice(0, MAX_SUBJECTS);
  }

  function findName(name, language) {
    const isQualified = name.kind !== "op" && name.kind !== "node";
    const found = name.kind === "word" && !name.isCalled ? rankWords(name.path, language) : rank(name.path, language, isQualified);
    return found.length ? found : rank(nameWords(lastPart(name.path).replace(RUNTIME_PREFIX, "")).join(" "), language);
  }

  /** Returns the entries for the main name of a text and for its other names, the best first. */
  function findSubjects([subject, ...others], exact, language) {
    const [first] = exact;
    // A name that resembles a removed one may do something else. Only the release note knows.
    const matches =
      first?.kind === "removed" && isDotted(subject.written)
        ? [first, ...namesIn(first.summary).references.flatMap((name) => exactMatches(name, language))]
        : [...exact, ...findName(subject, language)];
    return [...matches.slice(0, 1), ...others.flatMap((name) => closeMatches(name, language)), ...matches];
  }

  /** Replaces each namespace by the same one in the reader's language, since opening it chooses its language. */
  function inLanguage(entry, subject, language) {
    if (entry.kind !== "namespace") return entry;
    const [{ full, path }] = entry.spellings;
    if (full === subject?.written && isDotted(full)) return entry;
    return namespacesAt(`${language} ${squeeze(path)}`)[0] ?? entry;
  }

  /** Returns the entries that a message names with no sign that they are names. */
  function mentionedIn(words, language) {
    const isPlainWord = ({ path }) => /^[A-Z]?[a-z]+$/.test(path);
    const distinctive = words.filter((word) => !isPlainWord(word));
    const capitalized = words.filter((word) => isPlainWord(word) && /^[A-Z]/.test(word.path));
    const classesNamed = ({ path }) => withShortKey(squeeze(path)).filter(({ kind, ownName }) => kind === "class" && ownName === path);
    return [...distinctive, ...capitalized].flatMap((word) => firstWithAny([exactMatches(word, language), classesNamed(word)]));
  }

  /** Returns the entries once each, with the replacement of a removed op before that op. */
  function withReplacements(found, asked) {
    const ordered = new Set();
    const seen = new Set();
    const add = (entry) => {
      if (!entry.replacement) return ordered.add(entry);
      if (seen.has(entry)) return;
      seen.add(entry);
      if (!asked.includes(entry)) opsNamed(entry.replacement).forEach(add);
      ordered.add(entry);
      opsNamed(entry.replacement).forEach(add);
    };
    found.forEach(add);
    return [...ordered];
  }

  /** Returns whether the site lacks what a name stands for, so that the results are only related. */
  function isMissing(subject, first, language) {
    if (subject.kind === "op") return !closeMatches(subject, language).length;
    // In `tokenizer.tokenize`, the first part is a variable.
    const isMethod = subject.kind === "dotted" && first?.kind === "member" && first.ownName === lastPart(subject.path);
    return isDotted(subject.written) && !isMethod;
  }

  /**
   * Returns the best `results` for a text, and the `count` of all. If the text is about an op or a
   * function that the site does not have, `missing` has its kind and name, and the results are only related.
   */
  return (typed, language = index.languages[0]?.[0]) => {
    const names = namesIn(typed);
    const rules = names.rules.flatMap(sectionsNamed);
    const subjects = subjectsOf(names, language);
    const [subject] = subjects;
    const exact = subject ? exactMatches(subject, language) : [];
    let found;
    if (subject) {
      found = findSubjects(subjects, exact, language);
    } else {
      found = wordsOf(typed).length <= MAX_WORDS ? rankWords(typed.trim(), language) : [];
      if (!found.length) found = mentionedIn(names.words, language);
    }
    const graphNames = (subject ? subjects : names.words).filter(({ kind }) => kind !== "function");
    const ordered = withReplacements(
      [...rules, ...found].map((entry) => inLanguage(entry, subject, language)),
      graphNames.flatMap(({ path }) => opsNamed(path)),
    );
    const isInexact = subject && !rules.length && !exact.length && isMissing(subject, ordered[0], language);
    return {
      count: ordered.length,
      results: ordered.slice(0, MAX_RESULTS).map((entry) => {
        const { name, url, summary, detail } = entry;
        const spelling = spellingOf(entry, subject, language);
        return { name, url, summary, badge: badgeIn(entry, spelling?.language ?? language), detail: detail || (spelling?.short ?? "") };
      }),
      missing: isInexact ? { kind: subject.kind === "op" ? "op" : "function", name: subject.written } : undefined,
    };
  };
};
