// What two texts share: runs of words, and the lines on which to align them.

const RUN = 4;
// In a script without spaces, each character is a word.
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");

const wordsIn = (line) => [...line.matchAll(WORD)];

/** Each run of words in a line. A shorter line is one run. */
function runsOf(words) {
  const lowered = words.map(([word]) => word.toLowerCase());
  const length = words.length && Math.max(1, words.length - RUN + 1);
  return Array.from({ length }, (_, at) => lowered.slice(at, at + RUN).join(" "));
}

/** For each line: its `nodes()` with what `others` also hold marked, and how many of its `words` are `shared`. */
function markShared(lines, others) {
  const theirs = new Set(others.flatMap((line) => runsOf(wordsIn(line))));
  return lines.map((line) => {
    const words = wordsIn(line);
    const shared = words.map(() => false);
    runsOf(words).forEach((run, at) => theirs.has(run) && shared.fill(true, at, at + RUN));
    return { words: words.length, shared: shared.filter(Boolean).length, nodes: () => marked(line, words, shared) };
  });
}

function marked(line, words, shared) {
  const nodes = [];
  let [done, start] = [0, 0];
  words.forEach((word, at) => {
    if (shared[at] && !shared[at - 1]) start = word.index;
    if (shared[at] && !shared[at + 1]) {
      const end = word.index + word[0].length;
      nodes.push(line.slice(done, start), el("mark", line.slice(start, end)));
      done = end;
    }
  });
  return [...nodes, line.slice(done)];
}

/** The longest chain, in the order of both texts, of lines that each holds exactly once. */
function anchors(left, right) {
  function placeIfAlone(lines) {
    const places = new Map();
    lines.forEach((line, at) => places.set(line, places.has(line) ? -1 : at));
    return places;
  }
  const [ours, theirs] = [placeIfAlone(left), placeIfAlone(right)];
  const ends = [];
  for (const [line, a] of ours) {
    const b = theirs.get(line) ?? -1;
    if (a < 0 || b < 0 || !wordsIn(line).length) continue;
    const length = ends.findLastIndex((end) => end.b < b) + 1;
    ends[length] = { a, b, before: ends[length - 1] };
  }
  const chain = [];
  for (let link = ends.at(-1); link; link = link.before) chain.push(link);
  return chain.reverse();
}

/** Both texts as blocks, each a range of lines on either side. In those that are the `same`, the lines are equal. */
function alignedBlocks(left, right) {
  const blocks = [];
  let [a, b] = [0, 0];
  function advance(toA, toB, same) {
    if (toA === a && toB === b) return;
    if (same && blocks.at(-1)?.same) Object.assign(blocks.at(-1), { toA, toB });
    else blocks.push({ fromA: a, fromB: b, toA, toB, same });
    [a, b] = [toA, toB];
  }
  for (const anchor of [...anchors(left, right), { a: left.length, b: right.length }]) {
    while (a < anchor.a && b < anchor.b && left[a] === right[b]) advance(a + 1, b + 1, true);
    let [endA, endB] = [anchor.a, anchor.b];
    while (endA > a && endB > b && left[endA - 1] === right[endB - 1]) [endA, endB] = [endA - 1, endB - 1];
    advance(endA, endB, false);
    advance(anchor.a, anchor.b, true);
  }
  return blocks;
}
