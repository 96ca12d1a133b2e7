// The owner's decisions, and what could not be read.

function decisionRow(decision) {
  const proposal = proposals.find((one) => one.id === decision.about);
  return el(
    "div.entry",
    el("div.spread", el("h3", proposal ? proposalLink(proposal) : decision.title), badge(decision.standing)),
    el("p", el("strong", `${decision.decision}: `), decision.rationale),
    decision.because && el("p.aside", decision.because),
    el("p.aside", el("small", present([decision.id, decision.date, decision.owner, decision.terms]).join(" · "))),
  );
}

const decisionsView = {
  title: "Decisions",
  lede:
    "A decision is current while its skills are unchanged, and carried after an edit that leaves their relation as it was. " +
    "It is reopened when the relation changes, and closed when a skill is gone or a plan has carried it out.",
  noun: "decision",
  none: "Nothing is decided yet. skillfolio review walks through the open proposals.",
  pageSize: 50,
  items: decisions,
  wordsOf: (decision) => Object.values(decision).join(" "),
  filters: [
    facet("standing", "Standing", decisions, (one) => one.standing),
    facet("decision", "Decision", decisions, (one) => one.decision),
  ],
  draw: (items) => el("div.card", items.map(decisionRow)),
};

function problemRow({ place, code, message, blocking }) {
  const heading = el(
    "div.spread",
    el("h3", place),
    badge(blocking ? `${code}, blocking` : code, blocking ? "error" : "warning"),
  );
  return el("div.entry", heading, el("p.aside", message));
}

const problemsView = {
  title: "Problems",
  lede: "What could not be read, or was read only with repairs. A blocking problem leaves the audit incomplete.",
  noun: "problem",
  none: data.is_whole ? "None. Every skill was read." : "None is known, but the latest audit did not finish.",
  pageSize: 50,
  items: problems,
  wordsOf: ({ place, code, message }) => `${place} ${code} ${message}`,
  filters: [facet("code", "Kind", problems, (one) => one.code)],
  draw: (items) => el("div.card", items.map(problemRow)),
};
