// Pieces that several views use.

const badge = (words, tone = words) => el("span", { class: `badge ${tone}` }, words);
const aside = (...words) => el("span.aside", words);
const skillLink = (skill) => el("a", { href: detailsAddress({ skill: skill.id }), title: skill.id }, skill.label);
const proposalLink = (proposal) => el("a", { href: detailsAddress({ proposal: proposal.id }) }, proposal.title);
const section = (title, ...content) => present(content).length > 0 && el("section", el("h3", title), content);
const andMore = (count, hint = "") => count > 0 && el("p.aside.more", `and ${number(count)} more${hint}`);
const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function compareLink(a, b) {
  const href = detailsAddress({ a: a.id, b: b.id });
  return el("a.button", { href, "aria-label": `Compare ${a.label} with ${b.label}` }, "Compare");
}

function terms(rows) {
  const given = Object.entries(rows).filter(([, value]) => value);
  return el(
    "dl.terms",
    given.map(([term, value]) => [el("dt", term), el("dd", value)]),
  );
}

function command(line) {
  const code = el("code", line);
  async function copy({ target }) {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(line);
      target.textContent = "Copied";
    } catch {
      target.textContent = "Selected";
    }
  }
  return el("div.command", code, el("button", { type: "button", onclick: copy }, "Copy"));
}

/** A filter whose choices are the values that `valuesOf` gives for the items, the commonest first. */
function facet(key, label, items, valuesOf, { counts: withCounts = true } = {}) {
  let choices;
  function tally() {
    const counts = new Map();
    for (const item of items) {
      for (const value of new Set(present([valuesOf(item)]))) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    const ranked = [...counts].sort((one, other) => other[1] - one[1]);
    return [
      ["", "All"],
      ...ranked.map(([value, count]) => [value, withCounts ? `${value} (${number(count)})` : value]),
    ];
  }
  const keeps = (item, value) => !value || [valuesOf(item)].flat().includes(value);
  return { key, label, choices: () => (choices ??= tally()), keeps };
}

function filterControl({ key, label, choices }, state) {
  const onchange = ({ target }) => replaceState({ [key]: target.value, page: "" });
  const select = el(
    "select",
    { id: `filter-${key}`, onchange },
    choices().map(([value, words]) => el("option", { value }, words)),
  );
  select.value = state[key] ?? "";
  return (choices().length > 1 || state[key]) && el("label", label, select);
}

function pager(page, pages) {
  function step(id, words, to) {
    const possible = to >= 1 && to <= pages;
    function onclick() {
      if (!possible) return;
      replaceState({ page: String(to) });
      byId("results").focus({ preventScroll: true });
      byId("filters").scrollIntoView();
    }
    return el("button", { id, type: "button", "aria-disabled": String(!possible), onclick }, words);
  }
  const steps = [
    step("previous", "Previous", page - 1),
    `Page ${page} of ${number(pages)}`,
    step("next", "Next", page + 1),
  ];
  return pages > 1 && el("nav.pager", { "aria-label": "Pages" }, steps);
}

function itemsOf(view, state) {
  const found = matching(view.items, view.wordsOf, state.q ?? "");
  return found.filter((item) => view.filters.every(({ key, keeps }) => !keeps || keeps(item, state[key] ?? "", state)));
}

/** A view's heading, its filters and one page of its items. */
function listView(view, state) {
  const items = view.sorted?.(itemsOf(view, state), state) ?? itemsOf(view, state);
  const pages = Math.max(1, Math.ceil(items.length / view.pageSize));
  const page = Math.min(pages, Math.max(1, parseInt(state.page) || 1));
  const found = counted(items.length, view.noun) + (state.q ? ` for “${state.q}”` : "");
  const narrowed = state.q || view.filters.some(({ key }) => state[key]);
  const clear = narrowed && el("a", { href: addressOf({ view: state.view }) }, "Clear");
  const controls = view.items.length ? view.filters.map((filter) => filterControl(filter, state)) : [];
  announce(found);
  return [
    el("h1", view.title),
    el("p.lede", view.lede),
    foundElsewhere(state),
    view.above?.(state),
    el("div.filters", { id: "filters" }, controls, el("p.found", found, " ", clear)),
    el(
      "div",
      { id: "results", tabindex: -1 },
      items.length
        ? view.draw(items.slice((page - 1) * view.pageSize, page * view.pageSize))
        : el("p.card.empty", narrowed ? "Nothing matches." : view.none),
    ),
    pager(page, pages),
  ];
}
