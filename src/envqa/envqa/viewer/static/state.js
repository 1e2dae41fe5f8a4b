// All that the page knows. `update` changes it; panels and feeds then catch up, once an animation frame.

import { get } from "./api.js";
import { fingerprint } from "./dom.js";

export const state = {
  // What the person chose
  episode: null, // null: whatever is worth opening on; "": all of memory
  t: null,
  step: "",
  zoom: null, // {since, until}
  camera: "",
  following: false,
  playing: false,
  askAboutAll: false, // even while an episode is on show
  // What the server said. Each feed adds its own reply, under its name.
  server: null,
  scope: null,
  growing: false,
  problems: {},
};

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
export const ready = () =>
  Boolean(state.scope) && state.scope.since !== null && (state.episode === null || state.episode === state.scope.id);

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

/** The reply of a feed, unless it is about a scope that the page has left. */
export const current = (name) => (state[name]?.scopeId === state.scope?.id ? state[name] : null);

const QUICK = 100; // milliseconds
const REST = 3; // times as long as a slow reply took
let loading = 0;
let restsUntil = 0;

/** Whether to leave new records for later. Following a large memory must not take a whole core of the robot's. */
export const busy = () => loading > 0 || performance.now() < restsUntil;

/**
 * Keeps `state[name]` equal to the server's reply to `parameters()`, which may be null for "not yet".
 * One request runs at a time, so dragging across a million steps queues nothing up.
 */
export function feed(name, parameters, received = () => ({})) {
  let asked = "";
  let running = false;
  function retry() {
    asked = "";
    update();
  }
  watch(async () => {
    const given = state.server && parameters();
    const key = fingerprint([given, state.server?.revision]);
    if (!given) report(name, undefined);
    if (running || !given || key === asked) return;
    [asked, running] = [key, true];
    loading += 1;
    const started = performance.now();
    let reply, failure;
    try {
      reply = await get(name, given);
    } catch (error) {
      failure = error;
      if (!error.status || error.status >= 500) setTimeout(retry, 2000);
    }
    running = false;
    loading -= 1;
    const now = performance.now();
    restsUntil = Math.max(restsUntil, now + Math.min(REST * (now - started - QUICK), 10000));
    report(name, failure && Object.assign(failure, { given }));
    update(reply && { [name]: { ...reply, scopeId: given.episode, given }, ...received(reply, given) });
  });
}
