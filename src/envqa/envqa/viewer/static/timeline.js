// The scrubber: incidents, runs, a strip of frames, the steps as bars or, where they are too many, as counts, and an axis.

import { frameAddress } from "./api.js";
import { pan, seek, seekIncident, zoom } from "./commands.js";
import { $, fingerprint, html, list, setText } from "./dom.js";
import { counted, deed, hasClock, hasDate, number, sameDay, ticks, when, zoneAt, zoneName } from "./format.js";
import { camera, clamp, current, cursor, feed, listedIncidents, ready, state, update, view, watch, where } from "./state.js";

const MOST_LANES = 3;
const PIN = 19; // pixels
const [scrubber, track] = [$("#scrubber"), $("#track")];
let drawn = {};

feed("timeline", () => {
  const width = track.clientWidth;
  if (!ready() || !width) return null;
  const [buckets, film] = [clamp(Math.round(width / 6), 1, 400), camera() ? clamp(Math.round(width / 60), 1, 40) : 0];
  return { ...where(), ...view(), camera: camera(), buckets, film };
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
  const last = (step) => state.scope.runs.find(({ run }) => run === step.run)?.end ?? state.scope.until;
  const reach = (step) => (isEndless(step) ? clamp(starts.find((start) => start > step.start) ?? last(step), step.start, last(step)) : endOf(step));
  const inView = steps.filter((step) => share(step.start) <= 1 && share(reach(step)) >= 0);
  const items = inView.map((step) => {
    if (step.parent_id) return { step, style: between(step.start, endOf(step)) };
    const free = ends.findIndex((end) => end <= step.start);
    const lane = free < 0 ? Math.min(ends.length, MOST_LANES - 1) : free;
    ends[lane] = reach(step);
    return { step, style: { ...between(step.start, reach(step)), "--lane": lane } };
  });
  $("#lanes").style.setProperty("--lanes", Math.max(1, ends.length));
  return items;
}

/** The chosen and the gravest get their numbers first. One that finds no room is a dot. */
function pins() {
  const taken = [];
  const rank = ({ key, grave }) => 2 * (key === state.incident) + grave;
  const inView = listedIncidents().filter(({ start }) => share(start) >= 0 && share(start) <= 1);
  const placed = inView.toSorted((a, b) => rank(b) - rank(a)).map((incident) => {
    const x = share(incident.start) * track.clientWidth;
    const shift = [0, ...[0.5, 1].flatMap((by) => [by * PIN, -by * PIN])].find((by) => taken.every((other) => Math.abs(other - x - by) >= PIN));
    if (shift !== undefined) taken.push(x + shift);
    return { incident, shift, left: percent(share(incident.start)), isChosen: incident.key === state.incident };
  });
  return placed.reverse();
}

function pin({ incident, shift, left, isChosen }) {
  const { number, title, grave } = incident;
  const kind = `pin${grave ? " grave" : ""}${shift === undefined ? " dot" : ""}`;
  const style = { left, "--shift": `${shift ?? 0}px` };
  const onclick = () => seekIncident(incident, { tab: "incidents" });
  return html("button", { class: kind, title: `${number}. ${title}`, tabindex: -1, "aria-current": isChosen, style, onclick }, shift !== undefined && `${number}`);
}

/** Runs of the same time lie one under another. */
function runBars() {
  const ends = [];
  const inView = state.scope.runs.filter(({ start, end }) => share(start) <= 1 && share(end) >= 0);
  const items = inView.map(({ id, colour, start, end }) => {
    const free = ends.findIndex((other) => other <= start);
    const lane = free < 0 ? Math.min(ends.length, 7) : free;
    ends[lane] = end;
    return { title: id, class: `colour-${colour}`, style: { ...between(start, end), "--lane": lane } };
  });
  $("#run-bars").style.setProperty("--lanes", ends.length);
  return items;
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

function piece({ step, bucket, style }) {
  if (bucket) {
    const title = `${counted(bucket.steps, "step")}, ${number(bucket.failed)} failed. Double-click to zoom in.`;
    return html("div", { class: `bucket${bucket.failed ? " with-failures" : ""}`, title, style });
  }
  const title = `${deed(step)}: ${step.outcome}${step.reason && `\n${step.reason}`}`;
  const kind = `bar ${step.parent_id ? "child" : "top"} ${step.outcome}${isEndless(step) ? " endless" : ""}`;
  const content = !step.parent_id && html("span", {}, html("b", { class: step.args.length ? "spare" : undefined }, step.action), " ", step.args.join(" "));
  return Object.assign(html("div", { class: kind, "data-id": step.id, title, style }, content), { step });
}

function draw(reply) {
  if (!reply.buckets) setText($("#legend"), "");
  list($("#lanes"), reply.buckets ? columns(reply.buckets) : bars(reply.steps), piece);
  $("#lanes").hidden = !state.scope.steps;
  $("#run-bars").hidden = state.scope.runs.length < 2;
  list($("#run-bars"), runBars(), (attributes) => html("div", attributes));
  $("#line-marks").hidden = !reply.lines.length;
  const lines = reply.lines.filter(({ stamp }) => share(stamp) >= 0 && share(stamp) <= 1);
  list($("#line-marks"), lines.map(({ stamp, level }) => ({ stamp, level, left: percent(share(stamp)) })), ({ stamp, level, left }) =>
    Object.assign(html("div", { "data-level": level, title: `Logged: ${level}`, style: { left } }), { stamp }),
  );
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
  return when(t, "tenth", !sameDay(since, until) && (Number(until - since) > 180 * 86400e9 ? "date" : "day"));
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
  list($("#pins"), pins(), pin);
  $("#pins").hidden = !listedIncidents().length;
  const chosen = listedIncidents().find(({ key }) => key === state.incident);
  $("#incident-span").hidden = !chosen || chosen.end === chosen.start;
  if (chosen) Object.assign($("#incident-span").style, between(chosen.start, chosen.end));
  setText($("#zone"), hasDate(t) ? zoneAt(t) : hasClock(t) ? "by the recording's clock" : "");
  $("#zone").title = hasDate(t) ? `The robot's time zone: ${zoneName()}` : "";
  $("#playhead").hidden = share(t) < 0 || share(t) > 1;
  $("#playhead").style.left = percent(share(t));
  setText($("#clock"), clock(t));
  track.setAttribute("aria-valuenow", Math.round(100 * clamp(share(t), 0, 1)));
  track.setAttribute("aria-valuetext", [clock(t), moment?.step && deed(moment.step)].filter(Boolean).join(", "));
  $("#play").title = $("#play").ariaLabel = state.playing ? "Pause" : "Play";
  $("#play use").setAttribute("href", state.playing ? "#i-pause" : "#i-play");
  $("#follow").hidden = !(state.server.live || state.growing || state.following);
  $("#follow").setAttribute("aria-pressed", state.following);
  $("#incident-jumps").hidden = !state.scope.failed && !listedIncidents().length;
  for (const way of ["previous", "next"]) $(`[data-command=${way}Step]`).hidden = !state.scope.steps;
  for (const command of ["zoomOut", "fit"]) $(`[data-command=${command}]`).setAttribute("aria-disabled", !state.zoom);
});

function stampAt(event) {
  const { left, width } = track.getBoundingClientRect();
  const { since, until } = view();
  return since + BigInt(Math.round(clamp((event.clientX - left) / width, 0, 1) * Number(until - since)));
}

let pressedAt = null;

scrubber.addEventListener("pointerdown", (event) => {
  if (event.button || !ready() || event.target.closest("button")) return;
  const step = event.target.closest(".bar")?.step;
  if (step) seek(clamp(stampAt(event), step.start, step.end ?? state.scope.until), { step: step.id });
  else if (event.target.stamp !== undefined) seek(event.target.stamp, { tab: "notes" });
  else seek(stampAt(event));
  pressedAt = event.clientX;
  scrubber.setPointerCapture(event.pointerId);
});
scrubber.addEventListener("pointermove", (event) => {
  if (!scrubber.hasPointerCapture(event.pointerId) || Math.abs(event.clientX - pressedAt) < 3 || !ready()) return;
  pressedAt = Infinity; // it is a drag now, however near it comes to where it began
  seek(stampAt(event));
});
scrubber.addEventListener("dblclick", (event) => ready() && zoom(1 / 8, stampAt(event)));
scrubber.addEventListener(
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
