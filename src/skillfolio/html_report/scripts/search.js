// What a search finds outside the open list: skills, and skills that are gone.

const FOUND_ELSEWHERE = 5;

function foundSkills(state) {
  const found = state.view === "skills" ? [] : sortedSkills(itemsOf(skillsView, { q: state.q }), { q: state.q });
  const all = el("a", { href: addressOf({ view: "skills", q: state.q }) }, `All ${number(found.length)}`);
  return (
    found.length > 0 &&
    el(
      "p.entry.names",
      el("strong", "Skills: "),
      found.slice(0, FOUND_ELSEWHERE).map(skillLink),
      found.length > FOUND_ELSEWHERE && all,
    )
  );
}

function foundRemoved(state) {
  const found = matching(data.removed, (skill) => skill.id, state.q);
  return [
    found
      .slice(0, FOUND_ELSEWHERE)
      .map(({ label, date }) => el("p.entry", badge("removed", "warning"), ` ${label} `, aside(`on ${date}`))),
    found.length > FOUND_ELSEWHERE && el("p.entry.aside", `and ${number(found.length - FOUND_ELSEWHERE)} more removed`),
  ];
}

function foundElsewhere(state) {
  const rows = state.q ? present([foundSkills(state), foundRemoved(state)]) : [];
  return rows.length > 0 && el("section.card.elsewhere", { "aria-label": "Also found" }, rows);
}
