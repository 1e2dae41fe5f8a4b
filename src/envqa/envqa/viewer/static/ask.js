// The question box. Each chosen answerer is asked on its own, and its card fills as soon as it has answered.

import { ask, frameAddress } from "./api.js";
import { open } from "./commands.js";
import { $, html, icon, list } from "./dom.js";
import { duration, hasClock, when } from "./format.js";
import { ready, state, update, watch } from "./state.js";

const EVIDENCE_SHOWN = 3;
const MOST_EXCHANGES = 30;
const STATUSES = { answered: "", unknown: "Cannot tell", not_understood: "Not understood", error: "Error" };
const conversation = crypto.randomUUID();
let chosen = ["auto"];

const names = () => ["auto", ...state.server.answerers];

/** `auto` stands for the others, so choosing one of them puts it aside. */
function toggle(name) {
  const others = chosen.filter((other) => other !== name && other !== "auto");
  chosen = name === "auto" ? [] : chosen.includes(name) ? others : [...others, name];
  chosen = chosen.length ? names().filter((other) => chosen.includes(other)) : ["auto"];
  update();
}

function citation({ text, place }) {
  if (!place) return html("p", { class: "evidence" }, text);
  function onclick(event) {
    for (const other of document.querySelectorAll(".evidence")) other.setAttribute("aria-current", other === event.currentTarget);
    if (!state.scope.id) update({ askAboutAll: true }); // the next question is still about all of memory
    open(place);
    $("#stage > :not([hidden])").scrollIntoView({ block: "nearest" });
  }
  return html(
    "button",
    { class: "evidence", onclick },
    place.frame && html("img", { src: frameAddress(place.frame, { small: true }), alt: "", loading: "lazy" }),
    html("span", {}, text, hasClock(place.t) && html("small", {}, when(place.t, "second", "day"))),
    icon("right"),
  );
}

function reply(name, answer, elapsed) {
  const { status, sentence, answerer, confidence, understood_as: reading, evidence = [] } = answer;
  const rest = evidence.slice(EVIDENCE_SHOWN);
  const took = elapsed < 1000 ? `${Math.round(elapsed)} ms` : duration(elapsed * 1e6);
  return [
    html(
      "header",
      {},
      html("h4", {}, name === "auto" && answerer ? `auto: ${answerer}` : name),
      STATUSES[status] && html("span", { class: `badge ${status === "error" ? "failed" : "cancelled"}` }, STATUSES[status]),
      html("small", {}, status === "answered" ? `confidence ${confidence.toFixed(2)} · ${took}` : took),
    ),
    html("p", { class: "sentence" }, sentence),
    reading && html("p", { class: "reading" }, `Read as: ${reading}`),
    html("div", { class: "citations" }, evidence.slice(0, EVIDENCE_SHOWN).map(citation)),
    rest.length && html("details", {}, html("summary", {}, `${rest.length} more`), html("div", { class: "citations" }, rest.map(citation))),
  ].filter(Boolean);
}

function card(name, question) {
  const waiting = [html("header", {}, html("h4", {}, name)), html("p", { class: "waiting" }, icon("running"), "Thinking. A model's first answer includes loading it.")];
  const element = html("article", { class: "answer", "data-answerer": name, "aria-busy": true }, waiting);
  const started = performance.now();
  ask({ ...question, answerer: name, conversation: `${conversation}/${name}` })
    .catch((error) => ({ status: "error", sentence: error.message }))
    .then((answer) => {
      element.replaceChildren(...reply(name, answer, performance.now() - started));
      element.setAttribute("aria-busy", false);
    });
  return element;
}

function submit(text) {
  if (!text.trim() || !ready()) return;
  const episode = state.askAboutAll ? "" : state.scope.id;
  const about = html("small", {}, episode ? $("#title").textContent : "All of memory");
  const cards = html("div", { class: "answers" }, chosen.map((name) => card(name, { text, episode })));
  $("#exchanges").prepend(html("div", { class: "exchange" }, html("h3", {}, html("span", {}, text), about), cards));
  $("#exchanges").children[MOST_EXCHANGES]?.remove();
  $("#examples").hidden = true;
  $("#ask .scrolls").scrollTop = 0;
  $("#question").value = "";
}

function examples({ id, steps, failed, has_poses: poses, has_sightings: sightings }) {
  return [
    steps && (id ? "What did you do?" : "What was the last thing you did?"),
    failed && "What failed?",
    steps && id && "How long did it take?",
    sightings && "What did you see?",
    poses && "How far did you travel?",
  ].filter(Boolean);
}

watch(() => {
  if (!ready()) return;
  list($("#answerers"), names(), (name) => html("button", { type: "button", class: "chip", onclick: () => toggle(name) }, name));
  for (const chip of $("#answerers").children) chip.setAttribute("aria-pressed", chosen.includes(chip.textContent));
  list($("#examples"), examples(state.scope), (text) => html("button", { class: "chip", onclick: () => submit(text) }, text));
  $("#about").hidden = !state.scope.id;
  $("#about").value = state.askAboutAll ? "all" : "episode";
});

$("#about").addEventListener("change", (event) => update({ askAboutAll: event.target.value === "all" }));
$("#question-form").addEventListener("submit", (event) => {
  event.preventDefault();
  submit($("#question").value);
});
$("#question").addEventListener("keydown", (event) => {
  if (event.key !== "ArrowUp" || event.target.value) return;
  event.preventDefault();
  event.target.value = $("#exchanges h3 span")?.textContent ?? "";
});
