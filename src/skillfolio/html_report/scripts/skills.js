// The table of skills, and one in full.

const SEVERITIES = ["error", "warning", "info"];
const MOST_RELATED = 50;

function checkState({ check, unchecked }) {
  if (!check) return unchecked;
  return !check.passed ? "failing" : check.counts.some(Boolean) ? "with findings" : "clean";
}

function checkBadges({ check, unchecked }) {
  if (!check) return unchecked ? badge(unchecked, "stale") : aside("not checked");
  const words = ["error", "warning", "note"];
  const badges = check.counts.map((count, at) => count > 0 && badge(counted(count, words[at]), SEVERITIES[at]));
  return check.counts.some(Boolean) ? badges : aside("none");
}

function skillRow(skill) {
  const name = [skillLink(skill), " ", skill.delta && badge(skill.delta), el("small.aside", skill.folder)];
  return el(
    "tr",
    el("th", { scope: "row" }, name),
    el("td", el("span.clamped", skill.description)),
    el("td", number(skill.tokens)),
    el("td", openProposalsOf(skill).length || aside("–")),
    el("td", checkBadges(skill)),
  );
}

const SKILL_ORDERS = new Map([
  ["tokens", (skill) => -skill.tokens],
  ["score", (skill) => skill.check?.score ?? Infinity],
  ["proposals", (skill) => -openProposalsOf(skill).length],
]);

function sortedSkills(items, { sort, q = "" }) {
  // Whoever types a name wants that skill before those that mention it.
  const wanted = folded(q.trim());
  function nearness(skill) {
    skill.foldedName ??= folded(skill.name);
    return skill.foldedName === wanted ? 0 : skill.foldedName.includes(wanted) ? 1 : 2;
  }
  const rankOf = SKILL_ORDERS.get(sort) ?? (wanted && nearness);
  if (!rankOf) return items;
  return items
    .map((skill) => [rankOf(skill), skill])
    .sort(([one], [other]) => one - other || 0)
    .map(([, skill]) => skill);
}

const skillsView = {
  title: "Skills",
  lede: "Every skill of the audit, with the tokens that it adds to the skill list and what the check finds in it.",
  noun: "skill",
  none: "No folder holds a SKILL.md.",
  pageSize: 50,
  items: skills,
  wordsOf: (skill) => `${skill.id} ${skill.name} ${skill.description} ${skill.check?.codes.join(" ") ?? ""}`,
  filters: [
    facet("folder", "Folder", skills, (skill) => skill.folder),
    facet("agent", "Agent", skills, (skill) => skill.agents),
    facet("relation", "Relation", skills, (skill) => [...skill.links.values()]),
    facet("delta", "Since last audit", skills, (skill) => skill.delta),
    facet("check", "Check", skills, checkState),
    facet("code", "Finding", skills, (skill) => skill.check?.codes),
    {
      key: "sort",
      label: "Order",
      choices: () => [
        ["", "By folder"],
        ["tokens", "Most tokens"],
        ["score", "Lowest score"],
        ["proposals", "Most proposals"],
      ],
    },
  ],
  sorted: sortedSkills,
  draw(items) {
    const heads = ["Skill", "Description", "Tokens", "Proposals", "Findings"].map((head) =>
      el("th", { scope: "col" }, head),
    );
    return el("div.card", el("table.skills", el("thead", el("tr", heads)), el("tbody", items.map(skillRow))));
  },
};

const withCode = (words) => words.split(/`([^`]+)`/).map((part, at) => (at % 2 ? el("code", part) : part));

function findingRow([severity, code, place, message, fix]) {
  const heading = el("p", badge(severity), " ", withCode(message));
  return el(
    "li.entry",
    heading,
    fix && el("p.aside", withCode(fix)),
    el("p.aside", el("code", present([code, place]).join(" · "))),
  );
}

function skillFindings({ check, unchecked }) {
  if (unchecked) return el("p.notice", data.unchecked[unchecked]);
  if (!check) return el("p.aside", "This page was written without checks.");
  const total = check.counts.reduce((sum, count) => sum + count);
  return [
    el(
      "p",
      badge(check.passed ? "passes" : "fails", check.passed ? "fine" : "error"),
      ` Score ${check.score}, with ${counted(total, "finding")}.`,
    ),
    el("ul", check.findings.map(findingRow)),
    andMore(total - check.findings.length, "; skillfolio check lists them"),
  ];
}

function skillDetails(skill) {
  const first = skills[skill.copy_of ?? skill.at];
  const related = [...new Set([first.at, ...first.links.keys()])]
    .filter((at) => at !== skill.at)
    .map((at) => skills[at]);
  related.sort((one, other) => REPEATS.has(relationOf(skill, other)) - REPEATS.has(relationOf(skill, one)));
  const relatedRow = (other) =>
    el(
      "li.entry.spread",
      el("span", badge(relationOf(skill, other)), " ", skillLink(other)),
      compareLink(skill, other),
    );
  const proposed = (one) =>
    el(
      "li.entry",
      badge(one.state === "open" ? one.action : one.state === "quiet" ? "for information" : one.state),
      " ",
      proposalLink(one),
    );
  return {
    eyebrow: skill.id,
    title: skill.label,
    body: [
      el("p", skill.description || aside("It has no description.")),
      terms({
        "Skill list": skill.tokens ? `about ${counted(skill.tokens, "token")}` : "kept off the list",
        Files: number(skill.files),
        "Loaded by": skill.agents?.join(", "),
        "Since last audit": skill.delta && `${skill.delta} ${skill.change ?? ""}`,
        Usage: skill.usage,
      }),
      changeSections(skill),
      section("Findings", skillFindings(skill)),
      section(
        "Proposals",
        skill.proposals.length > 0 && el("ul", skill.proposals.slice(0, MOST_RELATED).map(proposed)),
        andMore(skill.proposals.length - MOST_RELATED),
      ),
      section(
        "Related skills",
        related.length > 0 && el("ul", related.slice(0, MOST_RELATED).map(relatedRow)),
        andMore(related.length - MOST_RELATED),
      ),
    ],
  };
}
