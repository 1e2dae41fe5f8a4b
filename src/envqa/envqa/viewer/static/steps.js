// The steps around the moment.

import { seekStep } from "./commands.js";
import { $, arrowKeys, html, icon, list, markCurrent, reveal, setText } from "./dom.js";
import { counted, duration, hasClock, when } from "./format.js";
import { bringCited, current, feed, listedIncidents, ready, state, update, watch, where } from "./state.js";
import { tab } from "./tabs.js";

let failuresOnly = false;
let around = ""; // the step in the middle of the page
let followed; // the moment's step, when the list last moved to it
let revealed;

feed("steps", () => {
  const moment = ready() && current("moment");
  if (!moment || tab() !== "steps") return null;
  const id = moment.step?.id ?? "";
  const key = `${state.scope.id}\n${id}\n${failuresOnly}`;
  if (key !== followed) {
    const rows = current("steps")?.rows.slice(3, -3) ?? [];
    const turned = current("steps")?.given.only !== only();
    if (turned || !rows.some((step) => step.id === id)) around = id;
    followed = key;
  }
  return { ...where(), around, only: only() };
});

const only = () => (failuresOnly ? "failures" : "");

function row({ step, nested, dated, whose, incidents = [] }) {
  const clocked = hasClock(step.start);
  const time = clocked && when(step.start, "second", dated && "day");
  return html(
    "button",
    { class: `step ${step.outcome}${nested ? " nested" : ""}`, "data-id": step.id, onclick: () => seekStep(step) },
    icon(step.outcome, step.outcome),
    html(
      "span",
      { class: "deed" },
      whose && html("small", { class: "whose" }, html("span", { class: `swatch colour-${whose.colour}` }), whose.robot),
      html("b", {}, step.action),
      " ",
      step.args.join(" "),
      incidents.map(({ number, title, grave }) => html("span", { class: `pin${grave ? " grave" : ""}`, role: "img", title, "aria-label": title }, `${number}`)),
      step.reason && html("small", { class: "reason" }, step.reason),
    ),
    clocked && step.end !== null && html("small", { class: "length" }, duration(step.end - step.start)),
    time && !nested && html("time", {}, time),
  );
}

/** The server pages through the steps that failed. Those in which an incident fell go between them. */
function withIncidents({ rows, more_before: hasEarlier, more_after: hasLater }) {
  const isOnPage = ({ start }) => !(hasEarlier && start < rows[0].start) && !(hasLater && start > rows.at(-1).start);
  const others = listedIncidents().flatMap(({ during }) => during.filter(isOnPage));
  return [...new Map([...rows, ...others].map((step) => [step.id, step])).values()].sort((a, b) => Number(a.start - b.start));
}

/** What went wrong, and has no row among the steps. */
function leftOut(steps) {
  const reply = current("incidents");
  if (!reply) return "Looking for incidents…";
  const outside = reply.rows.filter(({ step, during }) => !step && !during.length).length;
  return [
    !steps.length && "No step failed.",
    outside && `${counted(outside, "incident")} fell outside any step: see Incidents.`,
    (reply.since !== null || (state.scope.is_large && state.zoom)) && "Every failed step is here, but only the incidents that Incidents now lists.",
  ].filter(Boolean).join(" ");
}

function renderSteps(page, moment) {
  const dated = Number(state.scope.until - state.scope.since) > 12 * 3600e9;
  const { runs } = state.scope;
  const whose = ({ run }) => {
    const { colour, robot } = (runs.length > 1 && runs.find((each) => each.run === run)) || {};
    return colour !== undefined && { colour, robot: robot && `${robot} ` };
  };
  // A step may succeed in spite of a collision, and its tick must not stand alone.
  const during = ({ id }) => listedIncidents().filter((incident) => incident.during.some((step) => step.id === id));
  const steps = page.given.only ? withIncidents(page) : page.rows;
  const shown = (step) => [{ step, dated, whose: whose(step), incidents: during(step) }, ...(step.id === moment.step?.id ? moment.children : []).map((step) => ({ step, nested: true }))];
  list($("#step-list"), steps.flatMap(shown), row);
  const step = markCurrent($("#step-list"), moment.step?.id);
  const child = [...$("#step-list").children].find((element) => element.dataset.id === moment.child?.id);
  $("#step-list .active")?.classList.remove("active");
  child?.classList.add("active");
  // Among the failures alone, the one before the moment stands in for a step that is not listed.
  const nearest = steps.findLast(({ start }) => start <= moment.t) ?? steps[0];
  const focus = child ?? step ?? [...$("#step-list").children].find((element) => element.dataset.id === nearest?.id);
  if (focus && focus !== revealed) reveal(focus);
  revealed = focus ?? revealed;
  if (moment.given.step === state.step) bringCited(child ?? step);
  $("#earlier").hidden = !page.more_before;
  $("#later").hidden = !page.more_after;
  const note = page.given.only ? leftOut(steps) : steps.length ? "" : "No steps were recorded.";
  $("#step-note").hidden = !note;
  setText($("#step-note"), note);
}

watch(() => {
  const [page, moment] = ready() && tab() === "steps" ? [current("steps"), current("moment")] : [];
  if (page && moment) renderSteps(page, moment);
  if (ready()) $("#steps .filters").hidden = !state.scope.failed && !listedIncidents().length && !failuresOnly;
  if (!page) $("#step-list").replaceChildren();
});

function turnTo(index) {
  const step = current("steps").rows.at(index);
  around = step.id;
  seekStep(step);
}

new ResizeObserver(() => revealed?.isConnected && reveal(revealed)).observe($("#steps"));
arrowKeys($("#step-list"));
$("#earlier").addEventListener("click", () => turnTo(0));
$("#later").addEventListener("click", () => turnTo(-1));
$("#failures-only").addEventListener("click", () => {
  failuresOnly = !failuresOnly;
  $("#failures-only").setAttribute("aria-pressed", failuresOnly);
  update();
});
