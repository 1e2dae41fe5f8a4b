// The steps around the moment, and the robot's log lines up to it.

import { seekStep } from "./commands.js";
import { $, arrowKeys, html, icon, list, markCurrent, reveal, setText } from "./dom.js";
import { duration, hasClock, when } from "./format.js";
import { current, feed, ready, state, update, watch } from "./state.js";

let failuresOnly = false;
let around = ""; // the step in the middle of the page
let followed; // the moment's step, when the list last moved to it
let revealed;

feed("steps", () => {
  const moment = ready() && current("moment");
  if (!moment) return null;
  const id = moment.step?.id ?? "";
  const key = `${state.scope.id}\n${id}\n${failuresOnly}`;
  if (key !== followed) {
    const rows = current("steps")?.rows.slice(3, -3) ?? [];
    const turned = current("steps")?.given.only !== only();
    if (turned || !rows.some((step) => step.id === id)) around = id;
    followed = key;
  }
  return { episode: state.scope.id, around, only: only() };
});

const only = () => (failuresOnly ? "failures" : "");

function row({ step, nested, dated }) {
  const clocked = hasClock(step.start);
  const time = clocked && when(step.start, "second", dated && "day");
  return html(
    "button",
    { class: `step ${step.outcome}${nested ? " nested" : ""}`, "data-id": step.id, onclick: () => seekStep(step) },
    icon(step.outcome, step.outcome),
    html(
      "span",
      { class: "deed" },
      html("b", {}, step.action),
      " ",
      step.args.join(" "),
      step.reason && html("small", { class: "reason" }, step.reason),
    ),
    clocked && step.end !== null && html("small", { class: "length" }, duration(step.end - step.start)),
    time && !nested && html("time", {}, time),
  );
}

function renderSteps(page, moment) {
  const dated = Number(state.scope.until - state.scope.since) > 12 * 3600e9;
  const shown = (step) => [{ step, dated }, ...(step.id === moment.step?.id ? moment.children : []).map((step) => ({ step, nested: true }))];
  list($("#step-list"), page.rows.flatMap(shown), row);
  const step = markCurrent($("#step-list"), moment.step?.id);
  const child = [...$("#step-list").children].find((element) => element.dataset.id === moment.child?.id);
  $("#step-list .active")?.classList.remove("active");
  child?.classList.add("active");
  const focus = child ?? step;
  if (focus && focus !== revealed) reveal(focus);
  revealed = focus ?? revealed;
  $("#earlier").hidden = !page.more_before;
  $("#later").hidden = !page.more_after;
  $("#no-steps").hidden = page.rows.length > 0;
  setText($("#no-steps"), page.given.only ? "No step failed." : "No steps were recorded.");
}

function renderNotes({ notes }) {
  const last = $("#note-list").lastChild;
  list($("#note-list"), notes, ({ stamp, level, source, text }) =>
    html("p", { "data-level": level }, html("small", {}, [hasClock(stamp) && when(stamp, "second"), level, source].filter(Boolean).join(" · ")), text),
  );
  $("#no-notes").hidden = notes.length > 0;
  if ($("#note-list").lastChild !== last) $("#notes .scrolls").scrollTop = $("#note-list").offsetHeight;
}

watch(() => {
  const [page, moment] = ready() ? [current("steps"), current("moment")] : [];
  if (page && moment) renderSteps(page, moment);
  if (moment) renderNotes(moment);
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
