// Draws each screen that the server sends, and hands keys to whom they are for.

import { $, html, list, reveal, setText } from "./dom.js";
import { pressInMenu, showPicture } from "./picture.js";
import { showMap } from "./room-map.js";
import { act, command, post, toast, watch } from "./server.js";
import { press } from "./walking.js";

const MARKS = { succeeded: "✓", failed: "✕", cancelled: "–" };
const STOPPED = "envqa drive does not reply. If you stopped it, it saved what had been recorded.";

let screen;

function load(index) {
  toast("Setting the room up…");
  command("load", { index });
}

/** The heading, the advice, the main button with what it does, and the other button. */
function guide({ phase, instructions, due, index, lists, bag, frames, aside }) {
  const next = index + 1 < lists ? ["Next list", () => load(index + 1)] : [];
  if (phase === "lost") return ["No room is loaded", "", next, "Try again"];
  if (phase === "saved") return ["Saved", `${frames} frames are in ${bag}.`, next, "Record it again"];
  if (phase === "adjusting") {
    const advice = instructions.length ? "Look around, and adjust any state that a step needs." : "Arrange the room as you like.";
    return ["Get ready", `${advice} Nothing is recorded yet.`, ["Start recording", () => command("record")], "Reset"];
  }
  const save = ["Stop and save", () => command("save")];
  if (!instructions.length) return ["Recording", aside ? `Recorded: ${aside}.` : "Whatever you do becomes a step.", save];
  if (due === null) return ["All done", "Save the episode, or play on.", save];
  const advice = aside ? `“${aside}” is not this step, so it became a step of its own.` : "Do the steps in order. What this one needs is marked in amber.";
  return [`Step ${due + 1} of ${instructions.length}`, advice, save];
}

function step({ text, ticked, outcome, index, hint, isDue, isOver }) {
  const tick = html("input", {
    type: "checkbox",
    "aria-label": `Cannot be done: ${text}`,
    checked: ticked || undefined,
    disabled: isOver || undefined,
    onchange: (event) => command("tick", { index, ticked: event.target.checked }),
  });
  const mark = html("span", { class: "mark", title: outcome || undefined }, MARKS[outcome] ?? `${index + 1}`);
  return html("li", { class: outcome, "aria-current": isDue }, mark, html("span", { class: "text" }, text), tick, hint && html("small", {}, hint));
}

function thing({ name, states, offers }) {
  const button = (offer) => html("button", { class: offer.helps ? "plain helps" : "plain", onclick: () => act(offer) }, offer.label);
  return html(
    "div",
    { class: "thing" },
    html("div", { class: "row" }, html("b", { class: "name" }, name), html("small", {}, states.join(", "))),
    html("div", { class: "buttons" }, offers.map(button)),
  );
}

function showGuide() {
  const [heading, advice, [main, onMain], again] = guide(screen);
  setText($("#heading"), heading);
  setText($("#advice"), advice);
  setText($("#main span"), main ?? "");
  Object.assign($("#main"), { hidden: !main, onclick: onMain });
  Object.assign($("#again"), { hidden: !again, textContent: again });
}

function showLists({ label, index, lists, phase, renderer }) {
  const isRecording = phase === "recording";
  setText($("#label"), `${label} · ${renderer === "unity" ? "AI2-THOR" : "embedded simulator"}`);
  setText($("#count"), `of ${lists}`);
  if (document.activeElement !== $("#number")) Object.assign($("#number"), { value: index + 1, max: lists });
  $("#number").disabled = isRecording;
  $("#previous").disabled = isRecording || index === 0;
  $("#next").disabled = isRecording || index + 1 === lists;
}

function showSteps({ instructions = [], due, hint, phase }) {
  const rows = instructions.map((row, index) => {
    const isDue = index === due;
    return { ...row, index, isDue, hint: isDue && hint, isOver: Boolean(row.outcome) || phase === "saved" };
  });
  list($("#steps"), rows, step);
  $("#steps-heading").hidden = !rows.length;
  if (rows[due]) reveal($("#steps").children[due]);
}

function show(latest) {
  if (latest.index !== screen?.index || latest.phase !== screen?.phase) toast("");
  if (latest.phase === "adjusting") setText($("#answer"), "");
  screen = latest;
  const { phase, things, held, covered, props = [], live, frames } = screen;
  Object.assign($("#banner"), { hidden: phase !== "lost", textContent: screen.fault });
  showLists(screen);
  showGuide();
  showSteps(screen);
  Object.assign($("#recording"), { hidden: phase !== "recording", textContent: `Recording · frame ${frames}` });
  const adjustable = props.filter(({ offers }) => offers.length);
  list($("#props"), adjustable, thing);
  list($("#held"), held ? [things[held]] : [], thing);
  list($("#covered"), covered ? [{ ...things[covered], offers: things[covered].offers.filter(({ helps }) => helps) }] : [], thing);
  $("#behind").hidden = !covered;
  $("#adjust").hidden = !adjustable.length;
  $("#hand").hidden = !held;
  $("#asking").hidden = phase !== "recording" && !live;
  $("#ask").hidden = $("#answer").hidden = !live;
  $("#not-live").hidden = live;
  $("#camera").style.visibility = $("#room").style.visibility = phase === "lost" ? "hidden" : "";
  if (phase === "lost") return;
  showMap(screen.map);
  showPicture(screen);
}

$("#previous").onclick = () => load(screen.index - 1);
$("#next").onclick = () => load(screen.index + 1);
$("#again").onclick = () => load(screen.index);
$("#lists").onsubmit = (event) => {
  event.preventDefault();
  load($("#number").valueAsNumber - 1);
  $("#number").blur();
};
$("#ask").onsubmit = async (event) => {
  event.preventDefault();
  $("#question").blur(); // so that the keys walk again
  setText($("#answer"), "…");
  const reply = await post("ask", $("#question").value).catch((error) => ({ sentence: error.message }));
  setText($("#answer"), reply.sentence);
};
$("#question").onfocus = (event) => event.target.select();

// A control that was clicked must not keep the focus, or Space would press it again.
addEventListener("click", (event) => event.detail && event.target.closest("button, [type=checkbox]")?.blur());

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !screen) return;
  if (event.target.matches("input:not([type=checkbox])")) {
    if (event.code === "Escape") event.target.blur();
  } else if (pressInMenu(event) || press(event)) {
    event.preventDefault();
  } else if (event.key.toLowerCase() === "m" && !event.repeat) {
    $("#main").click();
  } else if (event.code === "Space" && !event.target.matches("button, input")) {
    event.preventDefault();
    if (!event.repeat && screen.phase === "recording") act({ action: "Wait" });
  }
});

watch(show, () => Object.assign($("#banner"), { hidden: false, textContent: STOPPED }));
