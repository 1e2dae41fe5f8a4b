// The address always names what is on show, so any moment can be bookmarked or sent.

import { NOTHING_CHOSEN, cursor, ready, state, update, view, watch } from "./state.js";

function stampIn(given, name) {
  return /^-?\d{1,19}$/.test(given.get(name)) ? BigInt(given.get(name)) : null;
}

export function readLink() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [t, since, until] = ["t", "since", "until"].map((name) => stampIn(given, name));
  update({
    episode: given.has("follow") && given.get("episode") ? null : given.get("episode"),
    t,
    ...NOTHING_CHOSEN,
    ...Object.fromEntries(["robot", "step", "incident", "camera"].map((name) => [name, given.get(name) ?? ""])),
    run: `${stampIn(given, "run") ?? ""}`,
    zoom: since !== null && until !== null && since < until ? { since, until } : null,
    following: given.has("follow") || (Boolean(state.server?.live) && !given.size),
    playing: false,
  });
}

export function linkToMoment() {
  const { step, run, incident, camera, zoom, scope } = state;
  const chosen = { robot: scope.robot, step, run: scope.runs.length > 1 && run, incident, camera: scope.cameras.length > 1 && camera };
  const given = Object.fromEntries(Object.entries(chosen).filter(([, value]) => value));
  return `#${new URLSearchParams({ episode: scope.id, t: cursor(), ...given, ...(zoom && view()) })}`;
}

function writeLink() {
  if (!ready()) return;
  const followed = state.episode === "" ? `${new URLSearchParams({ episode: "", ...(state.robot && { robot: state.robot }) })}&` : "";
  const link = state.following ? `#${followed}follow` : linkToMoment();
  if (link !== location.hash) history.replaceState(null, "", link);
}

/** Leaves the present place in the browser's history. */
export function remember() {
  writeLink();
  history.pushState(null, "", location.href);
}

// The token has become a cookie, and must not travel with a copied link.
if (location.search) history.replaceState(null, "", location.pathname + location.hash);

let timer;
watch(() => {
  // Browsers limit how often the address may change.
  timer ??= setTimeout(() => {
    timer = undefined;
    writeLink();
  }, 400);
});
addEventListener("popstate", readLink);
