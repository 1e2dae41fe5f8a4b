import { run } from "./commands.js";
import { $, html } from "./dom.js";
import { focusList } from "./tabs.js";

const ELSEWHERE = {
  ask: () => $("#question").focus(),
  go: () => $("#go").focus(),
  incidents: () => focusList("incidents"),
  steps: () => focusList("steps"),
  log: () => focusList("notes"),
  help: () => $("#keys").showModal(),
};
const LEADS_TO_A_MOMENT = ".step, .line, .incident, .event, .evidence, .episode, .pin";
const SHOWN_AS = { " ": "Space", ArrowLeft: "←", ArrowRight: "→" };
const KEYS = [
  ["Ask a question", { "/": "ask" }],
  ["Play or pause", { " ": "play" }],
  ["Previous or next frame", { ArrowLeft: "previousFrame", ArrowRight: "nextFrame" }],
  ["Previous or next step", { k: "previousStep", j: "nextStep" }],
  ["Previous or next incident", { p: "previousIncident", n: "nextIncident" }],
  ["The incidents, the steps or the log", { i: "incidents", s: "steps", l: "log" }],
  ["Go to a date or a time", { g: "go" }],
  ["Start or end", { Home: "first", End: "last" }],
  ["Zoom in, out, or to the whole", { "+": "zoomIn", "-": "zoomOut", 0: "fit" }],
  ["Newer or older run or episode", { "[": "newer", "]": "older" }],
  ["Follow the newest record", { f: "follow" }],
  ["This list", { "?": "help" }],
];
const COMMANDS = Object.assign({ "=": "zoomIn" }, ...KEYS.map(([, keys]) => keys));

for (const [meaning, keys] of KEYS) {
  const caps = Object.keys(keys).map((key) => html("kbd", {}, SHOWN_AS[key] ?? key));
  $("#keys dl").append(html("dt", {}, caps), html("dd", {}, meaning));
}
$("#to-question").addEventListener("click", ELSEWHERE.ask);
$("#show-keys").addEventListener("click", ELSEWHERE.help);

for (const button of document.querySelectorAll("[data-command]")) {
  button.addEventListener("click", () => run(button.dataset.command));
}
for (const button of document.querySelectorAll("button.icon")) button.title = button.getAttribute("aria-label");

addEventListener("keydown", (event) => {
  const command = COMMANDS[event.key];
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  // Some layouts type [ and ] with AltGr, which Windows reports as Ctrl and Alt.
  const modified = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
  const pressesButton = event.key === " " && event.target.matches("button, summary") && !event.target.matches(LEADS_TO_A_MOMENT);
  if (!command || event.defaultPrevented || modified || pressesButton || $("#keys").open) return;
  event.preventDefault();
  (ELSEWHERE[command] ?? run)(command);
});
