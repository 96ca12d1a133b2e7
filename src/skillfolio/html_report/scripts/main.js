// From the address to the screen, and the controls of the header.

const VIEWS = new Map(
  Object.entries({
    proposals: proposalsView,
    map: mapView,
    skills: skillsView,
    decisions: decisionsView,
    problems: problemsView,
  }),
);
const dialog = byId("details");
const search = byId("search");
const root = document.documentElement;
const THEME_KEY = "skillfolio-theme";
let drawnList = null;
// The addresses through which the open dialog has led.
let trail = [];

function drawView(state) {
  const view = VIEWS.get(state.view);
  const focused = document.activeElement;
  byId("overview").hidden = Boolean(view);
  byId("view").hidden = !view;
  byId("view").replaceChildren(...(view ? present(listView(view, state)) : []));
  if (!focused.isConnected) (byId(focused.id) ?? byId("main")).focus({ preventScroll: true });
  for (const tab of document.querySelectorAll(".tabs a")) {
    const name = tab.dataset.view;
    tab.href = addressOf({ view: name, q: VIEWS.has(name) && state.q });
    tab.ariaCurrent = name === (view ? state.view : "overview") ? "page" : null;
    if (VIEWS.has(name)) tab.lastElementChild.textContent = number(itemsOf(VIEWS.get(name), { q: state.q }).length);
  }
  if (search.value !== (state.q ?? "")) search.value = state.q ?? "";
}

function detailsOf(state) {
  const proposal = proposals.find((one) => one.id === state.proposal);
  const cluster = clusters.find((one) => one.key === state.cluster);
  const [skill, a, b] = [state.skill, state.a, state.b].map((id) => skillById.get(id));
  if (proposal) return proposalDetails(proposal);
  if (cluster) return clusterDetails(cluster);
  if (skill) return skillDetails(skill);
  if (a && b) return comparisonDetails(a, b);
  return { title: "Not in this report", body: el("p", "The link may come from the report of another run.") };
}

function drawDetails(state) {
  if (!DETAIL_KEYS.some((key) => state[key])) {
    trail = [];
    return dialog.close();
  }
  if (trail.at(-1) === location.hash) return;
  trail = trail.at(-2) === location.hash ? trail.slice(0, -1) : [...trail, location.hash];
  const { eyebrow, title, body, wide = false } = detailsOf(state);
  const heading = el("h2", { id: "details-title", tabindex: -1 }, title);
  const back = trail.length > 1 && el("button", { type: "button", onclick: () => history.back() }, "Back");
  const close = el("button", { type: "button", onclick: () => dialog.close() }, "Close");
  dialog.replaceChildren(el("header", el("div", el("p.eyebrow", eyebrow), heading), back, close), el("div.body", body));
  dialog.classList.toggle("wide", wide);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  heading.focus();
}

function draw() {
  const state = currentState();
  // The list stays as it is under a dialog, so that the focus can return to the link that opened it.
  const list = addressOf({ ...state, ...NO_DETAILS });
  if (list !== drawnList) {
    drawView(state);
    if (document.activeElement.closest(".top") || document.activeElement.matches("main, body, #overview a"))
      scrollTo(0, 0);
  }
  drawnList = list;
  drawDetails(state);
}

function setTheme(dark) {
  root.dataset.theme = dark ? "dark" : "light";
  nameTheme();
}

/** The chosen theme outlasts a reload, where the browser lets a file keep anything. */
function storedTheme(theme) {
  try {
    return theme ? localStorage.setItem(THEME_KEY, theme) : localStorage.getItem(THEME_KEY);
  } catch {
    return null;
  }
}

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches);
const nameTheme = () => (byId("theme").textContent = isDark() ? "Light theme" : "Dark theme");

byId("theme").addEventListener("click", () => {
  setTheme(!isDark());
  storedTheme(root.dataset.theme);
});
systemIsDark.addEventListener("change", nameTheme);
byId("skip").addEventListener("click", (event) => {
  event.preventDefault();
  byId("main").focus();
});
search.addEventListener("input", () => {
  const { view, q } = currentState();
  // A search is one step in the history, however many letters it has.
  (q ? replaceState : pushState)({ view: VIEWS.has(view) ? view : "skills", q: search.value, page: "" });
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || dialog.open || event.target.matches("input, select"))
    return;
  event.preventDefault();
  search.select();
  search.focus();
});
dialog.addEventListener("close", () => dialog.open || replaceState(NO_DETAILS));
dialog.addEventListener("mousedown", (event) => {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  if (event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom) dialog.close();
});
addEventListener("hashchange", draw);

root.classList.add("scripted");
if (storedTheme()) setTheme(storedTheme() === "dark");
nameTheme();
draw();
