// Two skills side by side.

const FOLD_FROM = 4;

/** What would be lost without a skill. The audit measures that only for a pair that could be merged. */
function onlyIn(skill, other, measured) {
  const loss = lossOf(skill, other, relationOf(skill, other) === "identical" ? {} : measured);
  return el("div.only", el("h4", `Only ${skill.label} has`), loss);
}

function lossOf(skill, other, measured) {
  if (measured) return Object.keys(measured).length ? terms(measured) : el("p", "Nothing.");
  const [own, theirs] = [skill, other].map((one) => data.texts[one.text]?.text.split("\n").map((line) => line.trim()));
  if (!own || !theirs) return el("p.aside", "Not measured.");
  const lines = new Set(["", ...theirs]);
  const count = own.filter((line) => !lines.has(line)).length;
  return el("p", `${counted(count, "line")} of its SKILL.md. `, aside("Its other files were not compared."));
}

function summaries(a, b, evidence, sides, relation) {
  const isNewer = (at) => evidence?.newer && evidence.newer.skill === [evidence.a, evidence.b][sides[at]];
  function side(skill, other, at) {
    return el(
      "div",
      el("p.spread", el("strong", skillLink(skill)), isNewer(at) && badge(evidence.newer.wording, "newer")),
      el("p", markShared([skill.description], [other.description])[0].nodes()),
      isNewer(at) && el("p.aside", `It is ${evidence.newer.wording}, since ${evidence.newer.because}.`),
      onlyIn(skill, other, evidence?.only[sides[at]]),
    );
  }
  const isUnknown = evidence && !evidence.newer && REPEATS.has(relation) && relation !== "identical";
  return [
    isUnknown && el("p.aside", "Nothing in the files or their history shows which is newer."),
    el("div.sides", side(a, b, 0), side(b, a, 1)),
  ];
}

function dimensionsTable(a, b, evidence, sides) {
  const names = [a.label, b.label];
  const rows = evidence.dimensions.map(([dimension, state, ...cited]) => {
    if (sides[0]) cited.reverse();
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
      [a, b].map((skill, at) => el("div", `${skill.label} · ${share(sides[at])}% marked`)),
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
        cut > 0 && el("p.notice", `The last ${counted(cut, "character")} of ${[a, b][at].label} are not in this page.`),
    ),
  ];
}

function comparisonDetails(a, b) {
  const { evidence, sides } = evidenceOn(a, b);
  const relation = relationOf(a, b);
  const naming = evidence?.naming;
  const absent = "This page lacks the text of these two. It holds that of related skills, up to --max-text.";
  return {
    eyebrow: "Comparison",
    title: `${a.label} and ${b.label}`,
    wide: true,
    body: [
      el(
        "p",
        relation ? [badge(relation, "newer"), " ", evidence?.reason] : "The audit found no relation between them.",
      ),
      naming && el("p.aside", `${skills[naming.skill].label}, line ${naming.cited[0]}: ${naming.cited[1]}`),
      summaries(a, b, evidence, sides, relation),
      section("Evidence", evidence?.dimensions.length > 0 && dimensionsTable(a, b, evidence, sides)),
      section("SKILL.md", a.text != null && b.text != null ? sideBySide(a, b) : el("p.notice", absent)),
      section("In the terminal", command(`skillfolio compare ${[a, b].map(({ id }) => quoted(id)).join(" ")}`)),
      el("section.aside", data.meaning),
    ],
  };
}
