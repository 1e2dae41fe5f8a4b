// All that the page knows. `update` changes it; panels and feeds then catch up, once an animation frame.

import { get } from "./api.js";
import { fingerprint } from "./dom.js";

export const state = {
  // What the person chose
  episode: null, // null: whatever is worth opening on; "": all of memory
  robot: "", // narrows all of memory, and the list
  t: null,
  // What the moment was chosen for. Going to another clears them.
  step: "",
  run: "",
  line: "",
  incident: "",
  box: null, // {frame, edges}
  isCited: false, // so its step or line has yet to be brought into view
  zoom: null, // {since, until}
  camera: "",
  tab: "", // empty: whichever suits
  following: false,
  playing: false,
  askAboutAll: false, // even while an episode is on show
  // What the server said. Each feed adds its own reply, under its name.
  server: null,
  scope: null,
  growing: false,
  problems: {},
};

export const NOTHING_CHOSEN = { step: "", run: "", line: "", incident: "", box: null, isCited: false };

const watchers = [];
let scheduled = false;

export function watch(watcher) {
  watchers.push(watcher);
}

export function update(changes = {}) {
  Object.assign(state, changes);
  if (scheduled) return;
  scheduled = true;
  requestAnimationFrame(() => {
    scheduled = false;
    for (const watcher of watchers) watcher();
  });
}

export function report(name, error) {
  if (error || state.problems[name]) update({ problems: { ...state.problems, [name]: error } });
}

/** Whether the chosen scope has arrived, and has something in it. */
export function ready() {
  const { scope, episode, robot } = state;
  if (!scope || scope.since === null) return false;
  return episode === null || (episode === scope.id && (episode !== "" || robot === scope.robot));
}

/** The scope on show, as the server takes it. */
export const where = () => ({ episode: state.scope.id, robot: state.scope.robot });

export const clamp = (value, least, most) => (value < least ? least : value > most ? most : value);

export function cursor() {
  const { since, until, id } = state.scope;
  return state.following ? until : clamp(state.t ?? (id ? since : until), since, until);
}

/** The stretch of time on the timeline. */
export function view() {
  const { since, until } = state.scope;
  const width = state.zoom && state.zoom.until - state.zoom.since;
  if (!state.zoom || width >= until - since) return { since, until };
  const first = state.following ? until - width : clamp(state.zoom.since, since, until - width);
  return { since: first, until: first + width };
}

export const camera = () => (state.scope.cameras.includes(state.camera) ? state.camera : (state.scope.cameras[0] ?? ""));

/** The list that has what was cited may lie anywhere on a small screen, and only now has its rows. */
export function bringCited(row) {
  if (!state.isCited || !row) return;
  state.isCited = false;
  row.scrollIntoView({ block: "nearest" });
}

/** The reply of a feed, unless it is about a scope or a memory that the page has left. */
export function current(name) {
  const { given, edition } = state[name] ?? {};
  const isHere = given?.episode === state.scope?.id && (given?.robot ?? state.scope?.robot) === state.scope?.robot;
  return isHere && edition === state.server.edition ? state[name] : null;
}

export const listedIncidents = () => current("incidents")?.rows ?? [];

/** What is too much to read through is read where the timeline is zoomed to. Else it has no end, so new records change nothing. */
export const surveyed = () => (state.zoom ? view() : { since: state.scope.since, until: 9n * 10n ** 18n });

const QUICK = 100; // milliseconds
const [REST, LONG_REST] = [3, 10]; // times as long as a slow reply took
let loading = 0;
let restsUntil = 0;

/** Whether to leave new records for later. Following a large memory must not take a whole core of the robot's. */
export const busy = () => loading > 0 || performance.now() < restsUntil;

/**
 * Keeps `state[name]` equal to the server's reply to `parameters()`, which may be null for "not yet".
 * One request runs at a time, so dragging across a million steps queues nothing up.
 * A costly one has a `pace`: it looks for new records only after so many seconds, and holds up no other.
 */
export function feed(name, parameters, { received = () => ({}), pace = 0 } = {}) {
  let [asked, running, revision, due] = ["", false, "", 0];
  function retry() {
    asked = "";
    update();
  }
  watch(async () => {
    const given = state.server && parameters();
    if (!given) return report(name, undefined);
    if (running) return;
    const { edition } = state.server;
    if (performance.now() >= due) revision = state.server.revision;
    const key = fingerprint([given, edition, revision]);
    if (key === asked) return;
    [asked, running] = [key, true];
    loading += !pace;
    const started = performance.now();
    let reply, failure;
    try {
      reply = await get(name, given);
    } catch (error) {
      failure = error;
      if (!error.status || error.status >= 500) setTimeout(retry, 2000);
    }
    running = false;
    loading -= !pace;
    const now = performance.now();
    if (pace) {
      due = now + Math.max(1000 * pace, LONG_REST * (now - started));
      setTimeout(update, due - now + 1);
    } else restsUntil = Math.max(restsUntil, now + Math.min(REST * (now - started - QUICK), 10000));
    report(name, failure && Object.assign(failure, { given }));
    update(reply && edition === state.server.edition ? { [name]: { ...reply, given, edition }, ...received(reply, given) } : {});
  });
}
