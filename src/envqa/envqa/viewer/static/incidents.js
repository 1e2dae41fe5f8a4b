// What went wrong. The chosen incident opens, with its place, the speed and what went on around it.

import { seek, seekIncident } from "./commands.js";
import { $, html, list, reveal, setText } from "./dom.js";
import { hasClock, number, reading, sameDay, when } from "./format.js";
import { current, feed, listedIncidents, ready, state, surveyed, update, watch, where } from "./state.js";
import { tab } from "./tabs.js";

const rows = $("#incident-list");
let revealed;

const chosen = () => listedIncidents().find(({ key }) => key === state.incident);

feed("incidents", () => ready() && { ...where(), ...(state.scope.is_large && surveyed()) }, { pace: 2 });
feed("circumstances", () => ready() && chosen() && { ...where(), key: chosen().key, t: chosen().start }, { pace: 2 });

export const circumstances = () => (current("circumstances")?.given.key === state.incident ? current("circumstances") : null);

function row({ incident, whose, dated }) {
  const { key, number, title, grave, sentence, start } = incident;
  const onclick = () => (state.incident === key && state.t === start ? update({ incident: "" }) : seekIncident(incident));
  return html(
    "button",
    { class: "incident", "data-id": key, onclick },
    html("span", { class: `pin${grave ? " grave" : ""}` }, `${number}`),
    html("b", {}, title),
    hasClock(start) && html("time", {}, when(start, "second", dated && "day")),
    html("span", { class: "told" }, sentence),
    whose && html("small", { class: "whose" }, html("span", { class: `swatch colour-${whose.colour}` }), whose.id),
  );
}

function opened({ incident, details: { speed, lines, since, until } }) {
  const fact = (name, value) => value && html("div", {}, html("dt", {}, name), html("dd", {}, value));
  const event = ({ stamp, text, is_it: isIt }) =>
    html(
      "button",
      { class: `event${isIt ? " it" : ""}`, onclick: () => seek(stamp, { incident: incident.key, run: incident.run }) },
      html("time", {}, when(stamp, "second")),
      html("span", {}, text),
    );
  const closer = () => seekIncident(incident, { zoom: { since, until } });
  const facts = [fact("Where", incident.place && [incident.place, incident.landmark && html("small", {}, incident.landmark)]), fact("Speed just before", speed !== null && reading(speed, "m/s"))];
  return html(
    "div",
    { class: "circumstances" },
    html("header", {}, html("dl", {}, facts), hasClock(since) && !state.scope.is_large && html("button", { class: "chip", onclick: closer }, "Zoom to it")),
    lines.map(event),
  );
}

function note(reply) {
  if (!reply) return "Looking for incidents…";
  const before = reply.since !== null && hasClock(reply.since) ? `since ${when(reply.since, "minute", "date")}` : "at the end";
  if (reply.since !== null) return `${reply.rows.length ? "These are those" : "There are none"} ${before}. Zoom the timeline to an earlier time for others.`;
  const within = state.scope.is_large && state.zoom ? " in the time on the timeline" : "";
  return reply.rows.length ? within && `These are those${within}.` : `Nothing shows an incident${within}. ${reply.blind}`;
}

watch(() => {
  if (!ready()) return;
  const [reply, details, { runs, since, until }] = [current("incidents"), circumstances(), state.scope];
  setText($("#incident-count"), reply?.rows.length ? `${number(reply.rows.length)}${reply.since === null ? "" : "+"}` : "");
  setText($("#incident-note"), note(reply));
  $("#incident-note").hidden = !note(reply);
  const dated = hasClock(since) && !sameDay(since, until);
  const items = listedIncidents().flatMap((incident) => {
    const { id, colour } = (runs.length > 1 && runs.find(({ run }) => run === incident.run)) || {};
    return [{ incident, dated, whose: id && { id, colour } }, ...(details && incident.key === state.incident ? [{ incident, details }] : [])];
  });
  list(rows, items, (item) => (item.details ? opened : row)(item));
  const buttons = [...rows.querySelectorAll(".incident")];
  const element = buttons.find(({ dataset }) => dataset.id === state.incident);
  for (const button of buttons) {
    button.setAttribute("aria-expanded", button === element);
    button.tabIndex = button === (element ?? buttons[0]) ? 0 : -1;
  }
  const place = element && tab() === "incidents" && `${state.incident} ${Boolean(details)}`;
  if (place && place !== revealed) {
    reveal(details ? element.nextElementSibling : element);
    $("#side").scrollTop = 0;
    const [pane, top] = [rows.parentElement, element.getBoundingClientRect().top];
    pane.scrollTop += Math.min(0, top - pane.getBoundingClientRect().top);
  }
  revealed = place;
});

rows.addEventListener("keydown", (event) => {
  const [shift, buttons] = [{ ArrowUp: -1, ArrowDown: 1 }[event.key], [...rows.querySelectorAll(".incident")]];
  if (!shift || !buttons.includes(event.target)) return;
  event.preventDefault();
  buttons[buttons.indexOf(event.target) + shift]?.focus();
});
