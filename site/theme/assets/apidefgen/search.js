// Ranks the entries of search-index.js. Both load on the first search.
window.apidefgenSearch = (index) => {
  const squeeze = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const nameWords = (name) => wordsOf(name.replace(/(?<=[a-z])(?=[A-Z0-9])|(?<=\w)(?=[A-Z][a-z])/g, " "));
  const lastPart = (name) => name.split(".").pop();
  const stem = (word) => word.replace(/(?<=.{4})(ication|ation|ion|ing|ies|ed|es|s|y|e)$/, "");

  const entries = index.entries.map((record) => {
    const entry = { detail: "", summary: "", words: "", python: [], aliases: [], badge: "", ...record };
    const dotted = [...entry.python, ...entry.aliases];
    const ownName = entry.kind === "namespace" ? entry.python[0] ?? entry.name : entry.name;
    const publicNames = dotted.filter((name) => !name.startsWith("_internal."));
    return {
      ...entry,
      key: squeeze(ownName),
      dottedKeys: dotted.map(squeeze),
      shortKeys: [squeeze(lastPart(ownName)), ...dotted.map((name) => squeeze(lastPart(name)))],
      searchedKeys: [ownName, ...publicNames].map(squeeze),
      nameWords: nameWords(ownName),
      // A namespace's summary only lists its functions, which are entries themselves.
      summaryText: entry.kind === "op" ? ` ${wordsOf(entry.summary).join(" ")}` : "",
      text: ` ${entry.words} ${entry.words.replaceAll("_", " ")}`,
    };
  });

  /** Whether two words differ by one letter: changed, added, left out, or swapped with the next. */
  function isOneSlip(a, b) {
    if (Math.abs(a.length - b.length) > 1) return false;
    let at = 0;
    while (at < a.length && a[at] === b[at]) at++;
    const restIsEqual = (skipA, skipB) => a.slice(at + skipA) === b.slice(at + skipB);
    const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && restIsEqual(2, 2);
    return isSwap || restIsEqual(1, 1) || restIsEqual(1, 0) || restIsEqual(0, 1);
  }

  /** Takes apart what was typed, which may be pasted code such as `tf.raw_ops.TopKV2(x)`. */
  function parse(typed) {
    const code = typed.trim().replace(/^`|`$/g, "").replace(/^([\w.]+)\(.*/, "$1");
    const ownPackage = code.toLowerCase().startsWith(`${index.package.toLowerCase()}.`);
    const path = ownPackage ? code.slice(index.package.length + 1) : code.replace(/^(tf|tensorflow)\.(compat\.v\d\.)?/, "");
    const name = path.replace(/^raw_ops\./, "");
    const isDotted = /^[\w>]+(\.[\w>]+)+$/.test(name);
    return {
      name,
      isPython: name === path && (path !== code || isDotted),
      key: squeeze(name),
      // A module that we do not know, as in `tf.keras.activations.relu`, should not hide the op.
      shortKey: squeeze(isDotted ? lastPart(name) : name),
      words: wordsOf(name),
    };
  }

  /** The ways in which an entry can match, the best first. */
  function waysToMatch({ name, isPython, key, shortKey, words }) {
    const inName = (entry, word) =>
      entry.searchedKeys.some((each) => each.includes(word)) ||
      // `Conv` stands for "convolution", if its docs bear that out.
      (entry.nameWords.some((part) => part.length > 2 && word.startsWith(part)) && inText(entry, word));
    const stems = new Map(words.map((word) => [word, ` ${stem(word)}`]));
    const inSummary = (entry, word) => entry.summaryText.includes(stems.get(word));
    const inText = (entry, word) => entry.text.includes(stems.get(word));
    const isSlip = (entry) =>
      shortKey.length > 1 &&
      (entry.shortKeys.some((each) => isOneSlip(each, shortKey)) || entry.dottedKeys.some((each) => isOneSlip(each, key)));
    const isKnownWord = entries.some((entry) => entry.nameWords.includes(key));
    return [
      (entry) => isPython && entry.python.includes(name),
      (entry) => entry.name === name || (entry.kind === "op" && entry.name.replaceAll(">", "_") === name),
      (entry) => entry.key === key || (entry.kind === "section" && stem(entry.key) === stem(key)),
      (entry) => entry.dottedKeys.includes(key),
      (entry) => entry.kind !== "section" && entry.shortKeys.includes(shortKey),
      (entry) => !isKnownWord && isSlip(entry),
      (entry) => [...entry.shortKeys, ...entry.searchedKeys].some((each) => each.startsWith(key)),
      (entry) => entry.searchedKeys.some((each) => each.includes(key)) || words.every((word) => inName(entry, word)),
      (entry) => words.every((word) => inName(entry, word) || inSummary(entry, word)),
      (entry) => shortKey !== key && entry.shortKeys.some((each) => each.startsWith(shortKey)),
      (entry) => words.every((word) => inName(entry, word) || inText(entry, word)),
      isSlip,
    ];
  }

  /** Orders equal matches: current ops first, and plain ones before their gradient or quantized kin. */
  function standing(entry, { words, key }) {
    const isAskedFor = (part) => key.includes(part) || words.some((word) => part.startsWith(word));
    const otherWords = entry.nameWords.filter((part) => !isAskedFor(part) && !/^v$|^\d/.test(part));
    const isObsolete = entry.badge === "deprecated" || entry.badge === "removed";
    return [isObsolete, otherWords.length, entry.badge === "hidden", entry.name.length];
  }

  function rank(query) {
    const ways = waysToMatch(query);
    return entries
      .map((entry) => ({ entry, way: ways.findIndex((matches) => matches(entry)) }))
      .filter(({ way }) => way >= 0)
      .map(({ entry, way }) => ({ entry, order: [way, ...standing(entry, query)] }))
      .sort((a, b) => a.order.map((value, at) => value - b.order[at]).find(Boolean) ?? 0)
      .map(({ entry }) => entry);
  }

  let vocabulary;
  function respell(word) {
    vocabulary ??= [...new Set(entries.flatMap((entry) => wordsOf(`${entry.nameWords.join(" ")} ${entry.words}`)))];
    return word.length < 4 || vocabulary.includes(word) ? word : vocabulary.find((each) => isOneSlip(each, word)) ?? word;
  }

  return (typed) => {
    const query = parse(typed);
    if (!query.key) return [];
    const found = rank(query);
    return found.length ? found : rank(parse(query.words.map(respell).join(" ")));
  };
};
