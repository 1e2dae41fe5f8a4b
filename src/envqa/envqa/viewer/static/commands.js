// What buttons, keys and links can do.

import { get } from "./api.js";
import { SECOND, hasClock } from "./format.js";
import { remember } from "./link.js";
import { NOTHING_CHOSEN, camera, clamp, cursor, listedIncidents, ready, report, state, update, view, where } from "./state.js";

const UNCLOCKED_TICKS_A_SECOND = 4;

/** `more` may say for which step, line or incident. An open incident stays open for as long as the moment is near it. */
export function seek(t, more = {}) {
  const { since, until } = view();
  const half = (until - since) / 2n;
  const zoom = state.zoom && (t < since || t > until ? { since: t - half, until: t - half + (until - since) } : { since, until });
  const around = state.circumstances;
  const isNear = around?.given.key === state.incident && around.since <= t && t <= around.until;
  const kept = isNear && { incident: state.incident, run: state.run };
  update({ episode: state.scope.id, t, ...NOTHING_CHOSEN, ...kept, zoom, following: false, playing: false, ...more });
}

export const seekStep = (step) => seek(step.end ?? step.start, { step: step.id });

/** A run that would be only a sliver of the timeline is zoomed to. */
export function seekIncident({ start, key, step, run }, more = {}) {
  const [own, { since, until }] = [state.scope.runs.find((each) => each.run === run), view()];
  const isSliver = own && !state.scope.is_large && own.start < own.end && 5n * (own.end - own.start) < until - since;
  seek(start, { incident: key, step, run, ...(isSliver && { zoom: { since: own.start, until: own.end } }), ...more });
}

/** Goes to another episode or moment, in such a way that the browser's Back returns. */
export function open(place) {
  remember();
  update({ t: null, ...NOTHING_CHOSEN, zoom: null, following: false, playing: false, ...place });
}

export function zoom(factor, about = cursor()) {
  const { since, until } = view();
  const width = Number(until - since);
  const wanted = Math.max(width * factor, hasClock(since) ? SECOND / 100 : 4);
  const first = about - BigInt(Math.round(width && (Number(about - since) / width) * wanted));
  const whole = wanted >= Number(state.scope.until - state.scope.since);
  update({ zoom: whole ? null : { since: first, until: first + BigInt(Math.round(wanted)) } });
}

export function pan(share) {
  const { since, until } = view();
  const shift = BigInt(Math.round(Number(until - since) * share));
  if (!state.zoom) return;
  update({ episode: state.scope.id, t: cursor(), following: false, zoom: { since: since + shift, until: until + shift } });
}

let moves = Promise.resolve();
let queued = 0;

/** Each move starts where the last one ended. A key that is held down runs no further ahead than a few. */
function inTurn(find) {
  if (queued >= 5) return;
  queued += 1;
  moves = moves.then(async () => {
    try {
      await find();
      report("move", undefined);
    } catch (error) {
      report("move", error);
    }
    queued -= 1;
  });
}

async function neighbour(kind, way, from = {}) {
  const asked = where();
  const found = await get("neighbour", { ...asked, t: cursor(), step: state.step, run: state.run, camera: camera(), kind, way, ...from });
  return ready() && state.scope.id === asked.episode ? found : null;
}

const move = (kind, way) =>
  inTurn(async () => {
    const found = await neighbour(kind, way);
    if (found) seek(found.t, { step: found.step });
  });

/** Failures come from the server, since they may be more than are listed. At one time, the other kinds go first. */
const moveToIncident = (way) =>
  inTurn(async () => {
    const [t, back] = [cursor(), way === "previous"];
    const others = listedIncidents().filter(({ kind }) => kind !== "failure");
    const at = others.findIndex(({ key }) => key === state.incident);
    const isBefore = ({ start }) => start < t || (start === t && Boolean(state.step));
    const other = at >= 0 ? others[at + (back ? -1 : 1)] : back ? others.findLast(isBefore) : others.find(({ start }) => start > t);
    const failure = await neighbour("failure", way, at >= 0 && !back ? { t: t - 1n } : {});
    if (!ready()) return;
    if (other && !(failure && (back ? failure.t >= other.start : failure.t < other.start))) return seekIncident(other);
    if (failure) seek(failure.t, { step: failure.step, incident: listedIncidents().find(({ step }) => step === failure.step)?.key ?? "" });
  });

function nudge(way) {
  if (camera()) return move("frame", way);
  const { since, until } = view();
  const stride = (until - since) / 100n || 1n;
  seek(clamp(cursor() + (way === "next" ? stride : -stride), state.scope.since, state.scope.until));
}

let playback = 0;

function play() {
  if (state.playing) return update({ playing: false });
  seek(cursor() < state.scope.until ? cursor() : view().since, { playing: true });
  const run = ++playback;
  let [last, owed] = [performance.now(), 0];
  requestAnimationFrame(function advance() {
    if (!state.playing || run !== playback || !ready()) return;
    const now = performance.now();
    const rate = (hasClock(cursor()) ? SECOND : UNCLOCKED_TICKS_A_SECOND) * document.querySelector("#speed").value;
    owed += (Math.min(now - last, 250) / 1000) * rate;
    const t = clamp(cursor() + BigInt(Math.floor(owed)), state.scope.since, state.scope.until);
    [last, owed] = [now, owed % 1];
    seek(t, { playing: t < state.scope.until });
    requestAnimationFrame(advance);
  });
}

function follow() {
  if (state.following) return seek(cursor());
  update({ following: true, playing: false, ...NOTHING_CHOSEN, askAboutAll: false, episode: state.scope.id ? null : "" });
}

const otherEpisode = (way) =>
  inTurn(async () => {
    const search = document.querySelector("#search").value;
    const found = await get("beside", { episode: state.episode ?? state.scope?.id ?? "", robot: state.robot, search, way });
    if (found) open({ ...found, askAboutAll: false });
  });

const needingScope = {
  play,
  follow,
  previousFrame: () => nudge("previous"),
  nextFrame: () => nudge("next"),
  previousStep: () => move("step", "previous"),
  nextStep: () => move("step", "next"),
  previousIncident: () => moveToIncident("previous"),
  nextIncident: () => moveToIncident("next"),
  first: () => seek(state.scope.since),
  last: () => seek(state.scope.until),
  zoomIn: () => zoom(1 / 3),
  zoomOut: () => zoom(3),
  fit: () => update({ zoom: null }),
};

export function run(command) {
  if (command === "newer" || command === "older") otherEpisode(command);
  else if (ready()) needingScope[command]();
}
