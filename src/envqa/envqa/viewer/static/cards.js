// One answerer's answer: its sentence, its table, its evidence, and the questions that it suggests.

import { frameAddress } from "./api.js";
import { html, icon } from "./dom.js";
import { SECOND, duration, hasClock, number, when } from "./format.js";

const EVIDENCE_SHOWN = 3;
const STATUSES = { answered: "", unknown: "Cannot tell", not_understood: "Not understood", error: "Error" };
const TELLS_A_TIME = /\b(at|from) \d+(:\d\d|(\.\d+)? s)/i; // and a second one, such as a step's end, would seem to contradict it
const UNITS = { metres: " m", percent: "%" };

export const questionButton = (text, onAsk) => html("button", { class: "chip", onclick: () => onAsk(text) }, text);

export const waiting = (name) => [
  html("header", {}, html("h4", {}, name)),
  html("p", { class: "waiting" }, icon("running"), name === "log" ? "Thinking." : "Thinking. A model's first answer includes loading it."),
];

function citation({ text, place }, onCite) {
  if (!place) return html("p", { class: "evidence" }, text);
  function onclick(event) {
    for (const other of document.querySelectorAll(".evidence")) other.setAttribute("aria-current", other === event.currentTarget);
    onCite(place);
  }
  return html(
    "button",
    { class: "evidence", onclick },
    place.frame && html("img", { src: frameAddress(place.frame, { small: true }), alt: "", loading: "lazy" }),
    html("span", {}, text, hasClock(place.t) && !TELLS_A_TIME.test(text) && html("small", {}, when(place.t, "second", "day"))),
    icon("right"),
  );
}

function cellText(value, type) {
  if (type === "time") return value.stamp !== null && hasClock(value.stamp) ? when(value.stamp, "second", "day") : "";
  if (value === null) return "not recorded";
  if (type === "truth") return value ? "yes" : "no";
  if (typeof value !== "number") return `${value}`;
  return type === "seconds" ? duration(value * SECOND) : `${number(UNITS[type] ? +value.toFixed(type === "metres" ? 2 : 1) : value)}${UNITS[type] ?? ""}`;
}

/** The last column is the answer. Where that is a number and none is negative, it has bars. */
function tableOf({ columns, rows, total, has_bars: hasBars }) {
  const sizes = rows.map((row) => row.at(-1) ?? 0);
  const greatest = hasBars && Math.min(...sizes) >= 0 && (columns.at(-1).type === "percent" ? 100 : Math.max(...sizes));
  const line = (row, at) =>
    html(
      "tr",
      {},
      row.map((value, column) => html("td", { class: columns[column].type }, cellText(value, columns[column].type))),
      greatest && html("td", { class: "size", "aria-hidden": true }, html("div", { style: { width: `${(100 * sizes[at]) / greatest}%` } })),
    );
  return html(
    "table",
    {},
    rows.length < total && html("caption", {}, `The first ${number(rows.length)} of ${number(total)} rows`),
    html("thead", {}, html("tr", {}, columns.map(({ name }) => html("th", {}, name.replaceAll("_", " "))))),
    html("tbody", {}, rows.map(line)),
  );
}

export function cardOf(name, answer, { onAsk, onCite }) {
  const { status, sentence, answerer, confidence, table, understood_as: reading, evidence = [], suggestions = [] } = answer;
  const shown = table ? 0 : EVIDENCE_SHOWN;
  const [first, rest] = [evidence.slice(0, shown), evidence.slice(shown)].map((some) => some.map((each) => citation(each, onCite)));
  return [
    html(
      "header",
      {},
      html("h4", {}, name === "auto" && answerer ? answerer : name),
      STATUSES[status] && html("span", { class: `badge ${status === "error" ? "failed" : "cancelled"}` }, STATUSES[status]),
      status === "answered" && html("small", {}, `confidence ${confidence.toFixed(2)}`),
    ),
    table && tableOf(table),
    html("p", { class: table ? "sentence beside-a-table" : "sentence" }, sentence),
    suggestions.length && html("p", { class: "suggestions" }, html("small", {}, "Try"), suggestions.map((text) => questionButton(text, onAsk))),
    reading && html("p", { class: "reading" }, `Read as: ${reading}`),
    first.length && html("div", { class: "citations" }, first),
    rest.length && html("details", {}, html("summary", {}, shown ? `${rest.length} more` : "Evidence"), html("div", { class: "citations" }, rest)),
  ].filter(Boolean);
}
