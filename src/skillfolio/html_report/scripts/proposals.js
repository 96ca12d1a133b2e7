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
  const heading = el("span", placedSkill(goes), verb, placedSkill(stays), " ", badge(one.relation));
  return el("li.entry", el("p.spread", heading, compareLink(stays, goes)), terms(one.only_it_has));
}

function pairRow([a, b]) {
  const [one, other] = [skills[a], skills[b]];
  const heading = el(
    "span",
    placedSkill(one),
    aside(" and "),
    placedSkill(other),
    " ",
    badge(relationOf(one, other) ?? "distinct"),
  );
  const reason = evidenceByPair.get(pairKey(a, b))?.reason;
  return el("li.entry", el("p.spread", heading, compareLink(one, other)), reason && el("p.aside", reason));
}

function proposalDetails(proposal) {
  const listed = new Set(proposal.replacements.map((one) => pairKey(one.skill, one.by)));
  const pairs = proposal.pairs.filter((pair) => !listed.has(pairKey(...pair)));
  const named = new Set([...proposal.pairs.flat(), ...proposal.replacements.flatMap((one) => [one.skill, one.by])]);
  const others = proposal.skills.filter((at) => !named.has(at));
  const records = decisions.filter((decision) => decision.about === proposal.id || decision.id === proposal.record);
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
        Keeper: proposal.keeper != null && placedSkill(skills[proposal.keeper]),
        Saving: proposal.savings,
        Contested: proposal.contested,
      }),
      section("Decision", records.map(decisionRow)),
      section("Next", proposal.commands.map(command)),
      section(
        "What would be lost",
        proposal.replacements.length > 0 && [
          el("ul", proposal.replacements.map(replacementRow)),
          andMore(proposal.replacements_left_out, rest),
        ],
      ),
      section("Evidence", pairs.length > 0 && [el("ul", pairs.map(pairRow)), andMore(proposal.pairs_left_out)]),
      section(
        "Also concerns",
        others.length > 0 && [
          el(
            "p.names",
            others.slice(0, MOST_NAMES).map((at) => placedSkill(skills[at])),
          ),
          andMore(others.length - MOST_NAMES, rest),
        ],
      ),
      el("section.aside", data.meaning),
    ],
  };
}
