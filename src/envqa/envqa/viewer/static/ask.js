// The question box. Each chosen answerer is asked on its own, and its card fills as soon as it has answered.

import { answerTo, ask } from "./api.js";
import { cardOf, questionButton, waiting } from "./cards.js";
import { open } from "./commands.js";
import { $, html, list, setText } from "./dom.js";
import { current, feed, listedIncidents, ready, state, update, watch } from "./state.js";

const MOST_EXCHANGES = 30;

// The server keeps the answers. For a reload, the tab keeps only what was asked, and the tickets.
//   exchanges: [{text, episode, robot, about, isOver, cards: [{name, conversation, ticket, status}]}], the newest last
//   topic: the scope in which the conversation goes on
let session;

const save = () => (sessionStorage.asked = JSON.stringify(session));

/** Answers about another memory, or from before something was forgotten, are dropped. */
function resume({ edition }) {
  const kept = JSON.parse(sessionStorage.asked ?? "null");
  session = kept?.edition === edition ? kept : { edition, chosen: kept?.chosen ?? [], exchanges: [], topic: null };
  save();
  $("#exchanges").replaceChildren();
  for (const exchange of session.exchanges) show(exchange, ({ ticket }) => answerTo(ticket));
}

function offered() {
  const { cameras, is_simulated: isSimulated } = state.scope;
  const has = { "": true, frames: cameras.length > 0, simulator: cameras.length > 0 && isSimulated };
  return state.server.answerers.filter(({ needs }) => has[needs]);
}

function chosen() {
  const names = offered().map(({ name }) => name).filter((name) => session.chosen.includes(name));
  return names.length ? names : ["auto"];
}

/** `auto` stands for the others, so choosing one of them puts it aside. */
function toggle(name) {
  const others = chosen().filter((other) => other !== name && other !== "auto");
  session.chosen = name === "auto" ? [] : chosen().includes(name) ? others : [...others, name];
  save();
  update();
}

/** An episode or a run; or else all of the chosen robot's, or all of memory. */
function askedAbout() {
  const episode = state.askAboutAll ? "" : state.scope.id;
  return { episode, robot: episode ? "" : state.robot };
}

const topicOf = ({ episode, robot }) => JSON.stringify([episode, robot]);
const allOf = (robot) => `all of ${robot || "memory"}`;

/** Looking at evidence does not change the subject. On a live robot, that stays the present. */
function cite(exchange, { episode, run, t, step, is_a_line: isALine, camera, frame, box }) {
  const askAboutAll = state.askAboutAll || state.following || !exchange.episode;
  const robot = exchange.episode ? state.robot : exchange.robot;
  if (exchange === session.exchanges.at(-1)) session.topic = topicOf(askAboutAll ? { episode: "", robot } : exchange);
  save();
  const place = { episode: exchange.episode || episode, robot, run, t, step, box: box && { frame, edges: box } };
  open({ ...place, camera: camera || state.camera, askAboutAll, isCited: Boolean(step || isALine), tab: step ? "steps" : isALine ? "notes" : state.tab });
  if (!step && !isALine && !frame) $("#timeline").scrollIntoView({ block: "nearest" });
  $("#stage").scrollIntoView({ block: "nearest" });
}

function card(exchange, entry, answered) {
  const element = html("article", { class: "answer", "data-answerer": entry.name, "aria-busy": true }, waiting(entry.name));
  answered(entry)
    .catch((error) => ({ status: "error", sentence: error.message }))
    .then((answer) => {
      entry.status = answer.status;
      save();
      element.replaceChildren(...cardOf(entry.name, answer, { onAsk: submit, onCite: (place) => cite(exchange, place) }));
      element.setAttribute("aria-busy", false);
      element.dispatchEvent(new Event("answered", { bubbles: true }));
    });
  return element;
}

function show(exchange, answered) {
  const { text, about, isOver, cards } = exchange;
  const again = () => {
    update({ askAboutAll: true });
    submit(text);
  };
  const element = html(
    "div",
    { class: "exchange" },
    html("h3", {}, text),
    html("p", { class: "about" }, isOver ? [`About “${about}”, which is over.`, html("button", { class: "chip", onclick: again }, "Ask about the present")] : `About ${about}`),
    html("div", { class: "answers" }, cards.map((entry) => card(exchange, entry, answered))),
  );
  $("#exchanges").prepend(element);
  $("#exchanges").children[MOST_EXCHANGES]?.remove();
  return element;
}

/** Each answerer goes on from the same answer: the first that there was to the last question. */
function earlier(topic) {
  const cards = session.topic === topic ? session.exchanges.at(-1).cards : [];
  return (cards.find(({ status }) => status === "answered") ?? cards.find(({ status }) => status) ?? cards[0])?.conversation ?? "";
}

function submit(text) {
  if (!text.trim() || !ready()) return;
  const { episode, robot } = askedAbout();
  const topic = topicOf({ episode, robot });
  const follows = earlier(topic);
  const isOver = Boolean(state.server.live && episode && !state.following && !state.scope.is_latest);
  const cards = chosen().map((name) => ({ name, conversation: crypto.randomUUID() }));
  const exchange = { text, episode, robot, about: episode ? $("#title").textContent : allOf(robot), isOver, cards };
  session = { ...session, topic, exchanges: [...session.exchanges, exchange].slice(-MOST_EXCHANGES) };
  const element = show(exchange, async (entry) => {
    const { ticket, answer } = await ask({ text, episode, robot, follows, answerer: entry.name, conversation: entry.conversation });
    entry.ticket = ticket;
    save();
    return answer ?? answerTo(ticket);
  });
  $("#question").value = "";
  if (matchMedia("(pointer: coarse)").matches) $("#question").blur(); // or the keyboard hides the answer
  showAnswerers(false);
  const bringIntoView = () => {
    $("#ask .scrolls").scrollTop = 0;
    $("#ask").scrollIntoView({ block: "nearest" });
  };
  element.addEventListener("answered", () => element === $("#exchanges").firstChild && bringIntoView(), { once: true });
  bringIntoView();
}

function showAnswerers(shown) {
  $("#answerers").hidden = !shown;
  $("#choose-answerers").setAttribute("aria-expanded", shown);
}

feed(
  "examples",
  () => {
    if (!ready() || !current("incidents")) return null;
    const { steps, failed, has_poses: poses, has_sightings: sightings } = state.scope;
    const kinds = [...new Set(listedIncidents().map(({ kind }) => kind))].sort().join("\n");
    const vlm = chosen().some((name) => name === "auto" || name === "vlm") && offered().some(({ name }) => name === "vlm") ? "yes" : "";
    // `has` only makes it ask again, as an episode fills.
    return { ...askedAbout(), kinds, vlm, live: state.server.live ? "yes" : "", has: [Math.min(steps, 2), failed > 0, poses, sightings] };
  },
  { pace: 60 },
);

watch(() => {
  if (state.server && state.server.edition !== session?.edition) resume(state.server);
  if (!ready()) return;
  list($("#answerers"), offered(), ({ name, does }) =>
    html("label", {}, html("input", { type: "checkbox", name, onchange: () => toggle(name) }), html("b", {}, name), html("small", {}, does)),
  );
  for (const box of $("#answerers").querySelectorAll("input")) box.checked = chosen().includes(box.name);
  $("#choose-answerers").hidden = offered().length < 3;
  setText($("#choose-answerers"), `Answered by ${chosen().join(", ")}`);
  const { texts = [], given, edition } = state.examples ?? {};
  list($("#examples"), given && topicOf(given) === topicOf(askedAbout()) && edition === session.edition ? texts : [], (text) => questionButton(text, submit));
  setText($("#about option"), state.scope.is_run ? "About this run" : "About this episode");
  setText($("#about [value=all]"), `About ${allOf(state.robot)}`);
  $("#about").hidden = !state.scope.id || document.body.classList.contains("no-episodes");
  $("#about").value = state.askAboutAll ? "all" : "episode";
});

$("#choose-answerers").addEventListener("click", () => {
  showAnswerers($("#answerers").hidden);
  $("#ask .scrolls").scrollTop = 0;
});
$("#about").addEventListener("change", (event) => update({ askAboutAll: event.target.value === "all" }));
$("#question-form").addEventListener("submit", (event) => {
  event.preventDefault();
  submit($("#question").value);
});
$("#question").addEventListener("keydown", (event) => {
  if (event.key !== "ArrowUp" || event.target.value) return;
  event.preventDefault();
  event.target.value = session.exchanges.at(-1)?.text ?? "";
});
