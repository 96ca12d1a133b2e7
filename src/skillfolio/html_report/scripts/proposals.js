// The ranked proposals, and one in full.

const MOST_NAMES = 100;

function proposalFacts(proposal, ...more) {
  return el(
    "p.facts",
    badge(proposal.action),
    proposal.reopened && badge("reopened"),
    proposal.state === "decided" && badge(`decided: ${proposal.decision}`, "current"),
    proposal.state === "held" && badge("its record cannot be read", "warning"),
    proposal.verification !== "accepted" && badge("not verified", "warning"),
    proposal.saves > 0 && el("span.saving", `Saves ${counted(proposal.saves, "token")}`),
    proposal.loses && el("span", proposal.loses),
    more,
  );
}

function proposalRow(proposal) {
  const body = el(
    "div",
    el("h3", proposalLink(proposal)),
    el("p.reason", proposal.reason),
    el("p", proposal.advice),
    proposalFacts(proposal, el("code", proposal.commands[0])),
  );
  return el("li.proposal", el("span.rank", proposal.rank ?? "–"), body);
}

const proposalsView = {
  title: "Proposals",
  lede: `Ranked by what you gain: context saved, collisions ended, drift repaired. ${data.meaning}`,
  noun: "proposal",
  none: "No proposal is open.",
  pageSize: 25,
  items: proposals,
  wordsOf: (one) => `${one.id} ${one.title} ${one.reason} ${one.advice} ${one.action} ${idsOf(one.skills)}`,
  filters: [
    {
      key: "state",
      label: "State",
      choices: () => [
        ["", "Open"],
        ["decided", "Decided"],
        ["held", "Record unreadable"],
        ["quiet", "For information"],
        ["all", "All"],
      ],
      keeps: (proposal, value) => value === "all" || proposal.state === (value || "open"),
    },
    facet("action", "Action", proposals, (proposal) => proposal.action, { counts: false }),
    facet("kind", "Kind", proposals, (proposal) => proposal.kind, { counts: false }),
    facet("folder", "Folder", proposals, (proposal) => proposal.skills.map((at) => skills[at].folder), {
      counts: false,
    }),
    {
      key: "sort",
      label: "Order",
      choices: () => [
        ["", "Best first"],
        ["saving", "Largest saving"],
      ],
    },
  ],
  sorted: (items, { sort }) => (sort === "saving" ? items.toSorted((one, other) => other.saves - one.saves) : items),
  draw: (items) => el("ol.card.ranked", items.map(proposalRow)),
};

function replacementRow(one) {
  const [goes, stays] = [skills[one.skill], skills[one.by]];
  const verb = aside(one.gives_text ? " replaces the text of " : " gives way to ");
  const heading = el("span", skillLink(goes), verb, skillLink(stays), " ", badge(one.relation));
  return el("li.entry", el("p.spread", heading, compareLink(stays, goes)), terms(one.only_it_has));
}

/** Where no keeper is proposed, either may go. */
function choiceRow(one) {
  const pair = [skills[one.by], skills[one.skill]];
  const { evidence, sides } = evidenceOn(...pair);
  const heading = el("span", skillLink(pair[0]), aside(" or "), skillLink(pair[1]), " ", badge(one.relation));
  const losses = pair.map((skill, at) => onlyIn(skill, pair[1 - at], evidence?.only[sides[at]]));
  return el("li.entry", el("p.spread", heading, compareLink(...pair)), losses);
}

function pairRow([a, b]) {
  const [one, other] = [skills[a], skills[b]];
  const heading = el(
    "span",
    skillLink(one),
    aside(" and "),
    skillLink(other),
    " ",
    badge(relationOf(one, other) ?? "distinct"),
  );
  const reason = evidenceOn(one, other).evidence?.reason;
  return el("li.entry", el("p.spread", heading, compareLink(one, other)), reason && el("p.aside", reason));
}

const answerRow = ([words, line]) => el("div.answer", el("p", words), command(line));

/** The last two reject and defer. A long list of keepers is folded, so that the evidence stays in sight. */
function answerRows(answers) {
  const rows = answers.map(answerRow);
  if (rows.length <= 5) return rows;
  const folded = el("details.answer", el("summary", "Accept, and keep another"), rows.slice(1, -2));
  return [rows[0], folded, rows.slice(-2)];
}

function proposalDetails(proposal) {
  const listed = new Set(proposal.replacements.map((one) => pairKey(one.skill, one.by)));
  const pairs = proposal.pairs.filter((pair) => !listed.has(pairKey(...pair)));
  const named = new Set([...proposal.pairs.flat(), ...proposal.replacements.flatMap((one) => [one.skill, one.by])]);
  const others = proposal.skills.filter((at) => !named.has(at));
  const records = decisions.filter((decision) => decision.about === proposal.id || decision.id === proposal.record);
  const hasKeeper = proposal.keeper != null || proposal.keeper_folder || proposal.kind === "redirect";
  const rest = "; the command above lists them with --json";
  return {
    eyebrow: `Proposal ${proposal.id}`,
    title: proposal.title,
    body: [
      el("p.reason", proposal.reason),
      el("p", proposal.advice),
      proposalFacts(proposal),
      terms({
        Reopened: proposal.reopened,
        Keeper: proposal.keeper != null ? skillLink(skills[proposal.keeper]) : proposal.keeper_folder,
        "Takes the text of": proposal.text_from != null && skillLink(skills[proposal.text_from]),
        Saving: proposal.savings,
        Contested: proposal.contested,
      }),
      section("Decision", records.map(decisionRow)),
      section("Next", proposal.commands.map(command)),
      section("Your answer", answerRows(proposal.answers)),
      section(
        "What would be lost",
        proposal.replacements.length > 0 && [
          el("ul", proposal.replacements.map(hasKeeper ? replacementRow : choiceRow)),
          andMore(proposal.replacements_left_out, rest),
        ],
      ),
      section("Evidence", pairs.length > 0 && [el("ul", pairs.map(pairRow)), andMore(proposal.pairs_left_out)]),
      section(
        "Also concerns",
        others.length > 0 && [
          el(
            "p.names",
            others.slice(0, MOST_NAMES).map((at) => skillLink(skills[at])),
          ),
          andMore(others.length - MOST_NAMES, rest),
        ],
      ),
      el("section.aside", data.meaning),
    ],
  };
}
