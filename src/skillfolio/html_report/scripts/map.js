// The map. A cluster is an arc diagram: a skill a row, so that every name can be read, and an arc a relation.

const ROW_HEIGHT = 26;
const ROWS_ON_A_CARD = 8;
const ROWS_IN_FULL = 80;
const ARCS = [
  { tone: "copy", words: "copy, edit or translation", relations: ["identical", "variant", "translation"] },
  { tone: "rival", words: "same job, written apart", relations: ["overlap"] },
  { tone: "kin", words: "family or narrower case", relations: ["sibling", "specialization"] },
  { tone: "calls", words: "step or helper", relations: ["sequential", "shared-worker"] },
];
const CLUSTER_KINDS = {
  repeats: "copies and overlaps",
  family: "family",
  together: "work together",
  competing: "compete for requests",
  mirrors: "mirrors for different agents",
};

function legend() {
  const sample = (tone) => svg("svg", { "aria-hidden": true }, svg(`path.arc.${tone}`, { d: "M2 4H24" }));
  return el(
    "p.legend",
    ARCS.map(({ tone, words }) => el("span", sample(tone), words)),
  );
}

/** Closest relations first, and of those the shortest arcs. */
function linksAmong(members) {
  const pairs = members.flatMap((_, from) => members.map((_, to) => ({ from, to })).slice(from + 1));
  const styleOf = (relation) => ARCS.findIndex(({ relations }) => relations.includes(relation));
  return pairs
    .map(({ from, to }) => ({ from, to, style: styleOf(relationOf(skills[members[from]], skills[members[to]])) }))
    .filter(({ style }) => style >= 0)
    .sort((one, other) => one.style - other.style || one.to - one.from - (other.to - other.from));
}

/** The fewest links that still join every row that can be joined. Drawing them all would give a tangle. */
function backbone(links, rows) {
  let sets = Array.from({ length: rows }, (_, row) => row);
  return links.filter(({ from, to }) => {
    const [kept, joined] = [sets[from], sets[to]];
    sets = sets.map((set) => (set === joined ? kept : set));
    return kept !== joined;
  });
}

function diagram(members, width) {
  const [x, y] = [width - 6, (row) => (row + 0.5) * ROW_HEIGHT];
  const links = linksAmong(members);
  const atRest = backbone(links, members.length);
  const arcs = svg("g");
  function arc({ from, to, style }) {
    const reach = (x - 2) * ((to - from) / Math.max(ROWS_ON_A_CARD - 1, members.length - 1)) ** 0.7;
    return svg(`path.arc.${ARCS[style].tone}`, {
      d: `M${x} ${y(from)}A${reach} ${(y(to) - y(from)) / 2} 0 0 0 ${x} ${y(to)}`,
    });
  }
  const stress = (row) => () =>
    arcs.replaceChildren(
      ...(row == null ? atRest : links.filter(({ from, to }) => row === from || row === to)).map(arc),
    );
  stress()();
  const rows = members.map((at, row) => {
    const events = { onmouseenter: stress(row), onmouseleave: stress(), onfocusin: stress(row), onfocusout: stress() };
    const { label, name, folder } = skills[at];
    return el("li", events, skillLink(skills[at]), label === name && el("small.aside", folder));
  });
  const dots = members.map((_, row) => svg("circle", { cx: x, cy: y(row), r: 3.5 }));
  return el(
    "div.diagram",
    svg("svg", { width, height: members.length * ROW_HEIGHT, "aria-hidden": true }, arcs, dots),
    el("ul", rows),
  );
}

const clusterTitle = ({ members }) => `${skills[members[0]].label} and ${number(members.length - 1)} more`;

function clusterCard(cluster) {
  const href = detailsAddress({ cluster: cluster.key });
  return el(
    "li.card.cluster",
    el("h3", el("a", { href }, skills[cluster.members[0]].label)),
    el("small.aside", `${counted(cluster.members.length, "skill")} · ${CLUSTER_KINDS[cluster.kind]}`),
    diagram(cluster.members.slice(0, ROWS_ON_A_CARD), 48),
    cluster.members.length > ROWS_ON_A_CARD && el("a.more", { href }, `All ${number(cluster.members.length)} skills`),
  );
}

/** The grid is one tab stop. Left and right go through all of its links, up and down through those of a column. */
function moveInGrid(event) {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  const column = (link) => link.parentElement.cellIndex;
  const isVertical = event.key === "ArrowDown" || event.key === "ArrowUp";
  const links = [...event.currentTarget.querySelectorAll("a")].filter(
    (link) => !isVertical || column(link) === column(event.target),
  );
  const next = links[links.indexOf(event.target) + step];
  event.preventDefault();
  if (!next) return;
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

function folderGrid({ folders, sizes, cells, left_out }, state) {
  function cell(count, row, column) {
    if (!count) return el("td");
    const words = `${counted(count, "skill")} of ${folders[row]} with a twin in ${folders[column]}`;
    const href = addressOf({ view: "map", q: state.q, folder: folders[row], twin: folders[column] });
    const link = el("a", { href, title: words, "aria-label": words, tabindex: -1 }, number(count));
    // The middle of the scale is skipped: neither dark nor light text can be read on it.
    const share = Math.sqrt(count / sizes[row]);
    link.classList.toggle("hot", share > 0.8);
    link.style.setProperty("--heat", share > 0.8 ? 0.5 + share / 2 : 0.5 * share);
    return el("td", link);
  }
  const head = el(
    "tr",
    el("td"),
    folders.map((folder) => el("th", { scope: "col", title: folder }, el("span", folder))),
  );
  const rows = cells.map((counts, row) =>
    el(
      "tr",
      el("th", { scope: "row" }, folders[row], aside(` (${number(sizes[row])})`)),
      counts.map((count, column) => cell(count, row, column)),
    ),
  );
  const rest = left_out ? ` ${counted(left_out, "folder")} with fewer not shown.` : "";
  const table = el("table.grid", { onkeydown: moveInGrid }, el("thead", head), el("tbody", rows));
  table.querySelector("a")?.setAttribute("tabindex", 0);
  return el(
    "section.card.grid-card",
    el(
      "header",
      el("h2", "Which folders repeat which"),
      el(
        "p.aside",
        `How many skills of the row's folder have a twin in the column's. The colour is their share of the folder.${rest}`,
        " Arrow keys move between the cells.",
      ),
    ),
    el("div.scrolls", table),
  );
}

const foldersOf = (cluster) => cluster.members.map((at) => skills[at].folder);

const isOfTwins = ({ kind }) => kind === "repeats" || kind === "mirrors";

function hasTwinIn(cluster, folder, { folder: from }) {
  const members = isOfTwins(cluster) ? cluster.members.map((at) => skills[at]) : [];
  const twins = members.filter((skill) => skill.folder === folder);
  const hasTwin = (skill) => twins.some((twin) => twin !== skill && REPEATS.has(relationOf(skill, twin)));
  return members.some((skill) => (!from || skill.folder === from) && hasTwin(skill));
}

const mapView = {
  title: "Map",
  lede: "Arcs join each skill to its closest relatives. Point at one, or tab to it, to see all of its relations.",
  noun: "cluster",
  none: "No two skills were found to belong together.",
  pageSize: 24,
  items: clusters,
  wordsOf: (cluster) => idsOf(cluster.members),
  filters: [
    facet("kind", "Kind", clusters, (cluster) => CLUSTER_KINDS[cluster.kind]),
    facet("folder", "Folder", clusters, foldersOf),
    {
      ...facet("twin", "With a twin in", clusters.filter(isOfTwins), foldersOf, { counts: false }),
      keeps: (cluster, folder, state) => !folder || hasTwinIn(cluster, folder, state),
    },
  ],
  above: (state) => data.grid && !(state.q || state.folder || state.twin || state.kind) && folderGrid(data.grid, state),
  draw: (items) => [el("h2.unseen", "Clusters"), legend(), el("ul.clusters", items.map(clusterCard))],
};

function clusterDetails(cluster) {
  const members = cluster.members.slice(0, ROWS_IN_FULL);
  const links = linksAmong(members);
  const open = [...new Set(cluster.members.flatMap((at) => openProposalsOf(skills[at])))].sort(
    (one, other) => one.rank - other.rank,
  );
  const pairs = links.slice(0, MOST_RELATED).map(({ from, to }) => pairRow([members[from], members[to]]));
  const proposed = open.slice(0, MOST_RELATED).map((one) => el("li.entry", badge(one.action), " ", proposalLink(one)));
  return {
    eyebrow: `Cluster: ${CLUSTER_KINDS[cluster.kind]}`,
    title: clusterTitle(cluster),
    body: [
      legend(),
      diagram(members, members.length > ROWS_ON_A_CARD ? 90 : 48),
      andMore(cluster.members.length - members.length),
      section("Open proposals", open.length > 0 && el("ul", proposed), andMore(open.length - proposed.length)),
      section("Relations", pairs.length > 0 && el("ul", pairs), andMore(links.length - pairs.length)),
    ],
  };
}
