// What buttons, keys and links can do.

import { get } from "./api.js";
import { SECOND, hasClock } from "./format.js";
import { remember } from "./link.js";
import { camera, clamp, cursor, ready, report, state, update, view } from "./state.js";

const UNCLOCKED_TICKS_A_SECOND = 4;

export function seek(t, step = "", { playing = false } = {}) {
  const { since, until } = view();
  const half = (until - since) / 2n;
  const zoom = state.zoom && (t < since || t > until ? { since: t - half, until: t - half + (until - since) } : { since, until });
  update({ episode: state.scope.id, t, step, zoom, following: false, playing });
}

export const seekStep = (step) => seek(step.end ?? step.start, step.id);

/** Goes to another episode or moment, in such a way that the browser's Back returns. */
export function open({ episode, t = null, step = "", camera = "" }) {
  remember();
  update({ episode, t, step, camera: camera || state.camera, zoom: null, following: false, playing: false });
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
function move(kind, way) {
  if (queued >= 5) return;
  queued += 1;
  moves = moves.then(async () => {
    const episode = state.scope.id;
    try {
      const found = await get("neighbour", { episode, t: cursor(), step: state.step, camera: camera(), kind, way });
      if (found && ready() && state.scope.id === episode) seek(found.t, found.step);
      report("neighbour", undefined);
    } catch (error) {
      report("neighbour", error);
    }
    queued -= 1;
  });
}

function nudge(way) {
  if (camera()) return move("frame", way);
  const { since, until } = view();
  const stride = (until - since) / 100n || 1n;
  seek(clamp(cursor() + (way === "next" ? stride : -stride), state.scope.since, state.scope.until));
}

let playback = 0;

function play() {
  if (state.playing) return update({ playing: false });
  seek(cursor() < state.scope.until ? cursor() : view().since, "", { playing: true });
  const run = ++playback;
  let [last, owed] = [performance.now(), 0];
  requestAnimationFrame(function advance() {
    if (!state.playing || run !== playback || !ready()) return;
    const now = performance.now();
    const rate = (hasClock(cursor()) ? SECOND : UNCLOCKED_TICKS_A_SECOND) * document.querySelector("#speed").value;
    owed += (Math.min(now - last, 250) / 1000) * rate;
    const t = clamp(cursor() + BigInt(Math.floor(owed)), state.scope.since, state.scope.until);
    [last, owed] = [now, owed % 1];
    seek(t, "", { playing: t < state.scope.until });
    requestAnimationFrame(advance);
  });
}

function follow() {
  if (state.following) return seek(cursor());
  update({ following: true, playing: false, step: "", episode: state.scope.id ? null : "" });
}

function otherEpisode(shift) {
  const ids = ["", ...(state.episodes?.rows ?? []).map((episode) => episode.id)];
  const episode = ids[ids.indexOf(state.scope.id) + shift];
  if (episode !== undefined) open({ episode });
}

const needingScope = {
  play,
  follow,
  previousFrame: () => nudge("previous"),
  nextFrame: () => nudge("next"),
  previousStep: () => move("step", "previous"),
  nextStep: () => move("step", "next"),
  previousFailure: () => move("failure", "previous"),
  nextFailure: () => move("failure", "next"),
  newerEpisode: () => otherEpisode(-1),
  olderEpisode: () => otherEpisode(1),
  first: () => seek(state.scope.since),
  last: () => seek(state.scope.until),
  zoomIn: () => zoom(1 / 3),
  zoomOut: () => zoom(3),
  fit: () => update({ zoom: null }),
};

export function run(command) {
  if (ready()) needingScope[command]();
}
