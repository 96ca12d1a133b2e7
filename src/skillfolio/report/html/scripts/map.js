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
const CLUSTER_KINDS = { repeats: "copies and rivals", family: "family", together: "work together", competing: "compete for requests" };

function legend() {
  const sample = (tone) => svg("svg", { "aria-hidden": true }, svg(`path.arc.${tone}`, { d: "M2 4H24" }));
  return el("p.legend", ARCS.map(({ tone, words }) => el("span", sample(tone), words)));
}

function linksAmong(members) {
  const pairs = members.flatMap((_, from) => members.map((_, to) => ({ from, to })).slice(from + 1));
  return pairs
    .map((pair) => ({ ...pair, relation: skills[members[pair.from]].links.get(members[pair.to]) }))
    .filter((link) => link.relation);
}

function diagram(members, width) {
  const [x, y] = [width - 6, (row) => (row + 0.5) * ROW_HEIGHT];
  const links = linksAmong(members);
  const arcs = links.map(({ from, to, relation }) => {
    const reach = (x - 2) * ((to - from) / Math.max(ROWS_ON_A_CARD - 1, members.length - 1)) ** 0.75;
    const { tone } = ARCS.find(({ relations }) => relations.includes(relation));
    return svg(`path.arc.${tone}`, { d: `M${x} ${y(from)}A${reach} ${(y(to) - y(from)) / 2} 0 0 0 ${x} ${y(to)}` });
  });
  const stress = (row) => () =>
    links.forEach(({ from, to }, at) => arcs[at].classList.toggle("dimmed", row != null && row !== from && row !== to));
  const rows = members.map((at, row) => {
    const events = { onmouseenter: stress(row), onmouseleave: stress(), onfocusin: stress(row), onfocusout: stress() };
    return el("li", events, skillLink(skills[at]), el("small.aside", skills[at].folder));
  });
  const dots = members.map((_, row) => svg("circle", { cx: x, cy: y(row), r: 3.5 }));
  return el("div.diagram", svg("svg", { width, height: members.length * ROW_HEIGHT, "aria-hidden": true }, arcs, dots), el("ul", rows));
}

const clusterTitle = ({ members }) => `${skills[members[0]].name} and ${number(members.length - 1)} more`;

function clusterCard(cluster) {
  const href = detailsAddress({ cluster: cluster.key });
  return el(
    "li.card.cluster",
    el("div.spread", el("h3", el("a", { href }, clusterTitle(cluster))), badge(CLUSTER_KINDS[cluster.kind], "")),
    diagram(cluster.members.slice(0, ROWS_ON_A_CARD), 64),
    cluster.members.length > ROWS_ON_A_CARD && el("a.more", { href }, `All ${number(cluster.members.length)} skills`),
  );
}

function folderGrid({ folders, sizes, cells, left_out }, state) {
  const most = Math.max(...cells.flat());
  function cell(count, row, column) {
    if (!count) return el("td");
    const words = `${counted(count, "skill")} of ${folders[row]} with a copy or rival in ${folders[column]}`;
    const href = addressOf({ view: "map", q: state.q, folder: folders[row], twin: folders[column] });
    const link = el("a", { href, title: words, "aria-label": words }, number(count));
    // The middle of the scale is skipped: neither dark nor light text can be read on it.
    const share = Math.sqrt(count / most);
    link.classList.toggle("hot", share > 0.7);
    link.style.setProperty("--heat", share > 0.7 ? 0.5 + share / 2 : 0.55 * share);
    return el("td", link);
  }
  const head = el("tr", el("td"), folders.map((folder) => el("th", { scope: "col" }, folder)));
  const rows = cells.map((counts, row) =>
    el("tr", el("th", { scope: "row" }, folders[row], aside(` ${number(sizes[row])}`)), counts.map((count, column) => cell(count, row, column))),
  );
  const rest = left_out ? ` ${counted(left_out, "folder")} with fewer not shown.` : "";
  return el(
    "section.card.grid-card",
    el("header", el("h2", "Which folders repeat which"), el("small.aside", `Skills of the row's folder with a copy or rival in the column's.${rest}`)),
    el("div.scrolls", el("table.grid", el("thead", head), el("tbody", rows))),
  );
}

const foldersOf = (cluster) => cluster.members.map((at) => skills[at].folder);

function hasTwinIn({ kind, members }, folder, { folder: from }) {
  const isTwin = ([at, relation]) => REPEATS.has(relation) && skills[at].folder === folder;
  return kind === "repeats" && members.some((at) => (!from || skills[at].folder === from) && [...skills[at].links].some(isTwin));
}

const mapView = {
  title: "Map",
  lede: "Skills that belong together, the largest sets first. An arc is a verified relation between two of them.",
  noun: "cluster",
  none: "No two skills were found to belong together.",
  pageSize: 24,
  items: clusters,
  wordsOf: (cluster) => idsOf(cluster.members),
  filters: [
    facet("kind", "Kind", clusters, (cluster) => CLUSTER_KINDS[cluster.kind]),
    facet("folder", "Folder", clusters, foldersOf),
    {
      ...facet("twin", "With a copy or rival in", clusters.filter(({ kind }) => kind === "repeats"), foldersOf, { counts: false }),
      keeps: (cluster, folder, state) => !folder || hasTwinIn(cluster, folder, state),
    },
  ],
  above: (state) => data.grid && !(state.q || state.folder || state.twin || state.kind) && folderGrid(data.grid, state),
  draw: (items) => [el("h2.unseen", "Clusters"), legend(), el("ul.clusters", items.map(clusterCard))],
};

function clusterDetails(cluster) {
  const members = cluster.members.slice(0, ROWS_IN_FULL);
  const links = linksAmong(members);
  const open = [...new Set(cluster.members.flatMap((at) => openProposalsOf(skills[at])))].sort((one, other) => one.rank - other.rank);
  const pairs = links.slice(0, MOST_RELATED).map(({ from, to }) => pairRow([members[from], members[to]]));
  const proposed = open.slice(0, MOST_RELATED).map((one) => el("li.entry", badge(one.action), " ", proposalLink(one)));
  return {
    eyebrow: `Cluster: ${CLUSTER_KINDS[cluster.kind]}`,
    title: clusterTitle(cluster),
    body: [
      legend(),
      diagram(members, members.length > ROWS_ON_A_CARD ? 130 : 64),
      andMore(cluster.members.length - members.length),
      section("Open proposals", open.length > 0 && el("ul", proposed), andMore(open.length - proposed.length)),
      section("Relations", pairs.length > 0 && el("ul", pairs), andMore(links.length - pairs.length)),
    ],
  };
}
