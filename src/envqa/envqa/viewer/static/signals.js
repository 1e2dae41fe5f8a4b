// Signals under the timeline, with their values at the moment. An incident brings its own along.

import { $, html, icon, list, setText } from "./dom.js";
import { drawStrip } from "./draw-plots.js";
import { SECOND, hasClock, reading } from "./format.js";
import { circumstances } from "./incidents.js";
import { clamp, current, cursor, feed, ready, state, update, view, watch, where } from "./state.js";

const MOST = 8;
const USUAL = ["Speed", "Battery"];
const holder = $("#plots");
const [added, removed] = [new Set(), new Set()];
let drawn = { charts: [] };

function chosen() {
  const { signals, since } = state.scope;
  const usual = USUAL.some((name) => signals.includes(name)) ? USUAL : signals.slice(0, 1);
  const own = circumstances()?.signals;
  const wanted = new Set([...(own?.length ? ["Speed", ...own] : usual), ...added]);
  return hasClock(since) ? [...wanted].filter((name) => signals.includes(name) && !removed.has(name)).slice(0, MOST) : [];
}

const given = () => ready() && chosen().length > 0 && { ...where(), signals: chosen().join("\n") };

feed("plots", () => given() && holder.clientWidth > 0 && { ...given(), ...view(), columns: clamp(Math.round(holder.clientWidth / 2), 1, 1000) });
feed("readings", () => given() && { ...given(), t: cursor() });

function choose(name, isWanted) {
  (isWanted ? added : removed).add(name);
  (isWanted ? removed : added).delete(name);
  update();
}

function draw(reply) {
  for (const chart of drawn.charts) chart.destroy();
  const figures = reply?.figures ?? [];
  const nameOf = ({ title, series }) => (title === "Speed" && series.length && series.every(({ dashed }) => dashed) ? "Commanded speed" : title);
  list(holder, figures.map((figure) => [figure.title, nameOf(figure)]), ([title, name]) => {
    const remove = html("button", { class: "icon", "aria-label": `Remove ${title}`, onclick: () => choose(title, false) }, icon("close"));
    return html("figure", { "data-signal": title }, html("figcaption", {}, html("b", { class: "clipped" }, name), html("output", { class: "clipped", "aria-live": "off" }), remove), html("div"));
  });
  const charts = figures.flatMap((figure, at) => (figure.series.length || figure.bands.length ? [drawStrip(holder.children[at].lastChild, reply.axis, figure)] : []));
  return { reply, charts, width: holder.clientWidth };
}

function told(values) {
  const words = ({ whose, is_commanded: isCommanded, value, unit }) => [whose, isCommanded && "commanded", reading(value, unit)].filter(Boolean).join(" ");
  return values.map(words).join(" · ") || "not recorded";
}

watch(() => {
  if (!ready()) return;
  const [reply, names] = [given() ? current("plots") : null, chosen()];
  if (drawn.reply !== reply || drawn.width !== holder.clientWidth) drawn = draw(reply);
  // The timeline zooms at once, and the plots must not lag behind it.
  const [min, max] = reply?.axis ? Object.values(view()).map((stamp) => Number(stamp - BigInt(reply.axis.origin) * BigInt(SECOND)) / SECOND) : [];
  for (const chart of drawn.charts) if (min < max && (chart.scales.x.min !== min || chart.scales.x.max !== max)) chart.setScale("x", { min, max });
  const readings = current("readings");
  for (const figure of holder.children) {
    const values = readings?.values.filter(({ title }) => title === figure.dataset.signal);
    setText(figure.querySelector("output"), readings?.given.signals.split("\n").includes(figure.dataset.signal) ? told(values) : "");
    figure.querySelector("b").title = values?.map(({ name }) => name).join(", ") ?? "";
  }
  const others = state.scope.signals.filter((name) => !names.includes(name));
  list($("#add-signal"), ["", ...others], (name) => html("option", { value: name }, name || "Plot a signal…"));
  $("#add-signal").disabled = names.length >= MOST || !others.length;
  setText($("#plot-note"), reply?.figures === null ? "Zoom in to see the signals." : (reply?.note ?? ""));
  $("#timeline").classList.toggle("with-signals", state.scope.signals.length > 0);
});

$("#add-signal").addEventListener("change", ({ target }) => {
  if (target.value) choose(target.value, true);
  target.value = "";
});
