// Two skills side by side.

const FOLD_FROM = 4;

function summaries(a, b, evidence) {
  function side(skill, other) {
    const newer = evidence?.newer?.skill === skill.at;
    return el(
      "div",
      el("p.spread", el("strong", placedSkill(skill)), newer && badge(evidence.newer.wording, "newer")),
      el("p", markShared([skill.description], [other.description])[0].nodes()),
      newer && el("p.aside", `It is ${evidence.newer.wording}, since ${evidence.newer.because}.`),
    );
  }
  return el("div.sides", side(a, b), side(b, a));
}

function dimensionsTable(a, b, evidence) {
  const names = [a, b].map((skill) => (a.name === b.name ? `${skill.name} (${skill.folder})` : skill.name));
  const rows = evidence.dimensions.map(([dimension, state, ...cited]) => {
    if (evidence.a !== a.at) cited.reverse();
    const cell = (one, at) =>
      el(
        "td",
        { "data-side": names[at] },
        one ? [aside(`${one[0]}: `), markShared([one[1]], [cited[1 - at]?.[1] ?? ""])[0].nodes()] : aside("–"),
      );
    return el("tr", el("th", { scope: "row" }, dimension, badge(state)), cited.map(cell));
  });
  const heads = ["Dimension", ...names].map((head) => el("th", { scope: "col" }, head));
  return el("table.dimensions", el("thead", el("tr", heads)), el("tbody", rows));
}

function sideBySide(a, b) {
  const texts = [a, b].map((skill) => data.texts[skill.text]);
  const [left, right] = texts.map(({ text }) => text.split("\n"));
  const sides = [markShared(left, right), markShared(right, left)];
  const sum = (lines, key) => lines.reduce((total, line) => total + line[key], 0);
  const share = (lines) => Math.floor((100 * sum(lines, "shared")) / (sum(lines, "words") || 1));
  const column = (lines, from, to) =>
    el(
      "div",
      lines.slice(from, to).map((line, at) => el("div.line", { "data-line": from + at + 1 }, el("span", line.nodes()))),
    );
  const blocks = alignedBlocks(left, right);
  const table = el("div.texts");
  function draw(folding) {
    const heads = el(
      "div.row.heads",
      [a, b].map((skill, at) => el("div", `${skill.id} · ${share(sides[at])}% marked`)),
    );
    const rows = blocks.map(({ fromA, toA, fromB, toB, same }) =>
      folding && same && toA - fromA >= FOLD_FROM
        ? el("div.fold", `${number(toA - fromA)} equal lines`)
        : el(same ? "div.row.same" : "div.row", column(sides[0], fromA, toA), column(sides[1], fromB, toB)),
    );
    table.replaceChildren(heads, ...rows);
  }
  draw(false);
  const fold = el("input", { type: "checkbox", id: "fold", onchange: ({ target }) => draw(target.checked) });
  return [
    el(
      "p.spread",
      aside(el("mark", "Marked"), ` text is in both: ${RUN} words in a row, or a whole short line.`),
      el("label", fold, " Fold equal lines"),
    ),
    table,
    texts.map(
      ({ cut }, at) =>
        cut > 0 && el("p.notice", `The last ${counted(cut, "character")} of ${[a, b][at].name} are not in this page.`),
    ),
  ];
}

function comparisonDetails(a, b) {
  const evidence = evidenceByPair.get(pairKey(a.at, b.at));
  const relation = relationOf(a, b);
  const naming = evidence?.naming;
  const absent =
    "This page holds the text only of skills that a proposal compares, up to a cap, and not of both of these.";
  return {
    eyebrow: "Comparison",
    title: `${a.name} and ${b.name}`,
    wide: true,
    body: [
      el(
        "p",
        relation ? [badge(relation, "newer"), " ", evidence?.reason] : "The audit found no relation between them.",
      ),
      naming && el("p.aside", `${skills[naming.skill].name}, line ${naming.cited[0]}: ${naming.cited[1]}`),
      summaries(a, b, evidence),
      section("Evidence", evidence?.dimensions.length > 0 && dimensionsTable(a, b, evidence)),
      section("SKILL.md", a.text != null && b.text != null ? sideBySide(a, b) : el("p.notice", absent)),
      section("In the terminal", command(`skillfolio compare ${[a, b].map(({ id }) => quoted(id)).join(" ")}`)),
      el("section.aside", data.meaning),
    ],
  };
}
