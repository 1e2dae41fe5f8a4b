// The scrubber: a strip of frames, the steps as bars or, where they are too many, as counts, and an axis.

import { frameAddress } from "./api.js";
import { pan, seek, zoom } from "./commands.js";
import { $, fingerprint, html, icon, list, setText } from "./dom.js";
import { counted, deed, hasClock, number, sameDay, ticks, when } from "./format.js";
import { camera, clamp, current, cursor, feed, ready, state, update, view, watch } from "./state.js";

const MOST_LANES = 3;
const track = $("#track");
let drawn = {};

feed("timeline", () => {
  const width = track.clientWidth;
  if (!ready() || !width) return null;
  const [buckets, film] = [clamp(Math.round(width / 6), 1, 400), camera() ? clamp(Math.round(width / 60), 1, 40) : 0];
  return { episode: state.scope.id, ...view(), camera: camera(), buckets, film };
});

function share(stamp) {
  const { since, until } = view();
  return until > since ? Number(stamp - since) / Number(until - since) : 0.5;
}

const percent = (fraction) => `${(100 * clamp(fraction, 0, 1)).toFixed(3)}%`;
const between = (since, until) => ({ left: percent(share(since)), right: percent(1 - share(until)) });
const endOf = (step) => step.end ?? (step.outcome === "running" ? state.scope.until : step.start);

/** Nothing says when it ended, so its bar fades away towards the next step. */
const isEndless = (step) => step.end === null && step.outcome !== "running" && !step.parent_id;

function bars(steps) {
  const ends = []; // of the last bar in each lane
  const starts = steps.filter((step) => !step.parent_id).map((step) => step.start);
  const reach = (step) => (isEndless(step) ? (starts.find((start) => start > step.start) ?? state.scope.until) : endOf(step));
  const inView = steps.filter((step) => share(step.start) <= 1 && share(reach(step)) >= 0);
  const items = inView.map((step) => {
    if (step.parent_id) return { step, style: between(step.start, endOf(step)) };
    const free = ends.findIndex((end) => end <= step.start);
    const lane = free < 0 ? Math.min(ends.length, MOST_LANES - 1) : free;
    ends[lane] = reach(step);
    return { step, style: { ...between(step.start, reach(step)), "--lane": lane } };
  });
  $("#lanes").style.setProperty("--lanes", Math.max(1, ends.length));
  const failures = inView.filter((step) => step.outcome === "failed" && !step.parent_id);
  return [...items, ...failures.map((step) => ({ step, mark: true, style: { left: percent(share(endOf(step))) } }))];
}

function columns(buckets) {
  const [most, mostFailed] = ["steps", "failed"].map((key) => Math.max(...buckets.map((bucket) => bucket[key])));
  setText($("#legend"), `Each bar: up to ${counted(most, "step")}${mostFailed ? ` and ${counted(mostFailed, "failure")}` : ""}`);
  return buckets
    .filter(({ since, until, steps }) => steps && share(since) < 1 && share(until) > 0)
    .map((bucket) => ({
      bucket,
      style: { ...between(bucket.since, bucket.until), "--steps": bucket.steps / most, "--failed": bucket.failed / (mostFailed || 1) },
    }));
}

function piece({ step, mark, bucket, style }) {
  if (bucket) {
    const title = `${counted(bucket.steps, "step")}, ${number(bucket.failed)} failed. Double-click to zoom in.`;
    return html("div", { class: `bucket${bucket.failed ? " with-failures" : ""}`, title, style });
  }
  const title = `${deed(step)}: ${step.outcome}${step.reason && `\n${step.reason}`}`;
  const kind = mark ? "mark" : `bar ${step.parent_id ? "child" : "top"} ${step.outcome}${isEndless(step) ? " endless" : ""}`;
  const content = mark ? icon("failed") : !step.parent_id && html("span", {}, html("b", {}, step.action), " ", step.args.join(" "));
  return Object.assign(html("div", { class: kind, "data-id": step.id, title, style }, content), { step });
}

function draw(reply) {
  if (!reply.buckets) setText($("#legend"), "");
  list($("#lanes"), reply.buckets ? columns(reply.buckets) : bars(reply.steps), piece);
  $("#film").hidden = !reply.film.length;
  list($("#film"), reply.film.map((id, place) => ({ id, place })), ({ id }) =>
    id ? html("img", { src: frameAddress(id, { small: true }), alt: "", draggable: false }) : html("span"),
  );
  const { since, until } = view();
  const marks = ticks(since, until, Math.max(2, track.clientWidth / 100), state.scope.id ? state.scope.since : null);
  const fits = ({ t, label }) => (1 - share(t)) * track.clientWidth > 7 * label.length;
  const labels = marks.filter(fits).map(({ t, label }) => ({ label, left: percent(share(t)) }));
  list($("#axis"), labels, ({ label, left }) => html("span", { style: { left } }, label));
}

function clock(t) {
  const { id, since, until } = state.scope;
  if (!hasClock(t)) return id ? `${t - since} of ${until - since}` : "no clock";
  return when(t, "tenth", !sameDay(since, until) && "date");
}

watch(() => {
  if (!ready()) return;
  const [reply, moment, t] = [current("timeline"), current("moment"), cursor()];
  const place = fingerprint([view(), track.clientWidth]);
  if (reply && (drawn.reply !== reply || drawn.place !== place)) {
    draw(reply);
    drawn = { reply, place };
  }
  for (const bar of $("#lanes").children) bar.classList.toggle("active", Boolean(bar.step) && bar.step.id === moment?.step?.id);
  $("#playhead").hidden = share(t) < 0 || share(t) > 1;
  $("#playhead").style.left = percent(share(t));
  setText($("#clock"), clock(t));
  track.setAttribute("aria-valuenow", Math.round(100 * clamp(share(t), 0, 1)));
  track.setAttribute("aria-valuetext", [clock(t), moment?.step && deed(moment.step)].filter(Boolean).join(", "));
  $("#play").title = $("#play").ariaLabel = state.playing ? "Pause" : "Play";
  $("#play use").setAttribute("href", state.playing ? "#i-pause" : "#i-play");
  $("#follow").hidden = !(state.server.live || state.growing || state.following);
  $("#follow").setAttribute("aria-pressed", state.following);
  $("#failure-jumps").hidden = !state.scope.failed;
  for (const command of ["zoomOut", "fit"]) $(`[data-command=${command}]`).setAttribute("aria-disabled", !state.zoom);
});

function stampAt(event) {
  const { left, width } = track.getBoundingClientRect();
  const { since, until } = view();
  return since + BigInt(Math.round(clamp((event.clientX - left) / width, 0, 1) * Number(until - since)));
}

let pressedAt = null;

track.addEventListener("pointerdown", (event) => {
  if (event.button || !ready()) return;
  const hit = event.target.closest(".bar, .mark");
  const step = hit?.step;
  if (!step) seek(stampAt(event));
  else if (hit.matches(".mark")) seek(endOf(step), step.id);
  else seek(clamp(stampAt(event), step.start, step.end ?? state.scope.until), step.id);
  pressedAt = event.clientX;
  track.setPointerCapture(event.pointerId);
});
track.addEventListener("pointermove", (event) => {
  if (!track.hasPointerCapture(event.pointerId) || Math.abs(event.clientX - pressedAt) < 3 || !ready()) return;
  pressedAt = Infinity; // it is a drag now, however near it comes to where it began
  seek(stampAt(event));
});
track.addEventListener("dblclick", (event) => ready() && zoom(1 / 8, stampAt(event)));
track.addEventListener(
  "wheel",
  (event) => {
    if (!ready()) return;
    event.preventDefault();
    const pixels = event.deltaMode ? 30 : 1; // some browsers count lines
    const sideways = event.deltaX || (event.shiftKey && event.deltaY);
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan((sideways * pixels) / track.clientWidth);
    else zoom(Math.exp(clamp((event.deltaY * pixels) / 250, -1, 1)), stampAt(event));
  },
  { passive: false },
);
new ResizeObserver(() => update()).observe(track);
