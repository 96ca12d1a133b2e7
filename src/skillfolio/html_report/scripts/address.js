// All state is in the address after `#`, so whatever is on the screen can be linked to, and Back works.

const DETAIL_KEYS = ["proposal", "skill", "cluster", "a", "b"];
const NO_DETAILS = Object.fromEntries(DETAIL_KEYS.map((key) => [key, ""]));

const currentState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const addressOf = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
const addressWith = (changes) => addressOf({ ...currentState(), ...changes });
const detailsAddress = (details) => addressWith({ ...NO_DETAILS, ...details });

function pushState(changes) {
  location.hash = addressWith(changes);
  dispatchEvent(new Event("hashchange"));
}

/** Without a new entry in the history, as for each letter of a search. */
function replaceState(changes) {
  try {
    history.replaceState(null, "", addressWith(changes));
    dispatchEvent(new Event("hashchange"));
  } catch {
    // Some previews, and Safari after many calls, refuse the above.
    location.replace(addressWith(changes));
  }
}
