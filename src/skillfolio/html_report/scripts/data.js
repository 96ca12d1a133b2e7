// The report's data, with the cross-references that the views need. The data names a skill by its place in `skills`.

const data = JSON.parse(byId("data").textContent);
const { skills, proposals, clusters, decisions, problems } = data;
const REPEATS = new Set(["identical", "translation", "variant", "overlap"]);

skills.forEach((skill, at) => Object.assign(skill, { at, links: new Map(), proposals: [] }));
for (const skill of skills) skill.label ??= skill.name;
for (const [a, b, relation] of data.links) {
  skills[a].links.set(b, relation);
  skills[b].links.set(a, relation);
}
for (const proposal of proposals) for (const at of proposal.skills) skills[at].proposals.push(proposal);

const skillById = new Map(skills.map((skill) => [skill.id, skill]));
const pairKey = (a, b) => `${Math.min(a, b)} ${Math.max(a, b)}`;
const evidenceByPair = new Map(data.evidence.map((pair) => [pairKey(pair.a, pair.b), pair]));
const openProposalsOf = (skill) => skill.proposals.filter((proposal) => proposal.state === "open");
const idsOf = (places) => places.map((at) => `${skills[at].id} ${skills[at].name}`).join(" ");

/** The evidence on two skills or on identical copies of them, and which of its sides the first is. */
function evidenceOn(a, b) {
  const first = (at) => skills[at].copy_of ?? at;
  const evidence = evidenceByPair.get(pairKey(a.at, b.at)) ?? evidenceByPair.get(pairKey(first(a.at), first(b.at)));
  const isSwapped = evidence && evidence.a !== a.at && (evidence.b === a.at || first(evidence.a) !== first(a.at));
  return { evidence, sides: isSwapped ? [1, 0] : [0, 1] };
}

function relationOf(a, b) {
  // Of identical copies, only the first carries the links.
  const [first, second] = [a.copy_of ?? a.at, b.copy_of ?? b.at];
  if (first === second) return "identical";
  return evidenceByPair.get(pairKey(a.at, b.at))?.relation ?? skills[first].links.get(second);
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searched = new WeakMap();

/** The items whose words hold every word of the query, whatever the case or accents. */
function matching(items, wordsOf, query) {
  const wanted = folded(query).split(/\s+/).filter(Boolean);
  if (!wanted.length) return items;
  return items.filter((item) => {
    if (!searched.has(item)) searched.set(item, folded(wordsOf(item)));
    return wanted.every((word) => searched.get(item).includes(word));
  });
}
