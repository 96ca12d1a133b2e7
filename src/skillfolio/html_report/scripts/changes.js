// A skill's open alerts, and its diff.

const DIFF_LINES = { "+": "ins", "-": "del", "@": "span.aside" };

function alertRow({ title, grave, ids, date, command, old, new: value }) {
  return el(
    "li.entry",
    el("p", badge(title, grave ? "error" : "warning"), " ", value),
    old && el("p.aside", `Before: ${old}`),
    el("p.aside", `${ids[0]} · since ${date} · `, el("code", command)),
  );
}

function fileDiff({ path, change, note, lines }) {
  return el(
    "div.file-diff",
    el("p", el("code", path), " ", change !== "content" && badge(change), " ", note && aside(note)),
    lines.length > 0 && el("pre", lines.map(([sign, text]) => el(DIFF_LINES[sign] ?? "span", sign + text))),
  );
}

function changeSections({ alerts, diff }) {
  return [
    section("Alerts", alerts && el("ul", alerts.map(alertRow))),
    diff &&
      section(
        `Changes since ${diff.since}`,
        diff.files.map(fileDiff),
        andMore(diff.cut, " lines; skillfolio diff shows them"),
      ),
  ];
}
