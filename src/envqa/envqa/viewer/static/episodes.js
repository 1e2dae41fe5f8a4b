// The choice of a robot, a run or an episode.

import { open } from "./commands.js";
import { $, arrowKeys, html, list, markCurrent, reveal, setText } from "./dom.js";
import { counted, hasClock, number, when } from "./format.js";
import { feed, state, update, watch } from "./state.js";

const PAGE = 50;
const MOST = 1000;
let limit = PAGE;
let revealed;

const shownId = () => state.episode ?? state.scope?.id;

feed("episodes", () => ({ search: $("#search").value, robot: state.robot, around: shownId() ?? "", limit }));

function showMenu(shown) {
  $("#menu").setAttribute("aria-expanded", shown);
  document.body.classList.toggle("choosing", shown);
}

function choose(place) {
  showMenu(false);
  open({ ...place, askAboutAll: false });
}

function row({ id, task, label, start, steps, failed, robot, colour, isColoured }) {
  const name = task || label || id;
  return html(
    "button",
    { class: "episode", "data-id": id, title: name, onclick: () => choose({ episode: id }) },
    html("b", {}, isColoured && colour !== undefined && html("span", { class: `swatch colour-${colour}` }), name),
    html(
      "small",
      {},
      robot && html("span", {}, robot),
      hasClock(start) && html("span", {}, when(start, "minute", "day")),
      steps && html("span", {}, counted(steps, "step")),
      failed && html("span", { class: "failed" }, `${number(failed)} failed`),
    ),
  );
}

function fill(noun, { rows, skipped, total }, isColoured) {
  const part = rows.length < total ? ` ${number(skipped + 1)}–${number(skipped + rows.length)} of ${number(total)}` : "";
  setText($(`#${noun}-heading`), `${noun}s${part}`);
  $(`#${noun}-heading`).hidden = !rows.length;
  list($(`#${noun}-list`), rows.map((each) => ({ ...each, isColoured })), row);
  return markCurrent($(`#${noun}-list`), shownId());
}

watch(() => {
  if (!state.episodes) return;
  const { episodes, runs, robots, given, has_several_runs: areSeveral } = state.episodes;
  // One run is all of memory.
  const listedRuns = areSeveral ? runs : { rows: [], total: 0 };
  const chosen = [fill("run", listedRuns, true), fill("episode", episodes, areSeveral)].find(Boolean);
  if (chosen && revealed !== chosen.dataset.id) reveal(chosen);
  revealed = chosen?.dataset.id;
  list($("#robot"), ["", ...robots], (name) => html("option", { value: name }, name || "All robots"));
  $("#robot").hidden = robots.length < 2;
  $("#robot").value = state.robot;
  $("#all").setAttribute("aria-current", shownId() === "");
  setText($("#all b"), state.robot ? `All of ${state.robot}` : "All of memory");
  const totals = [listedRuns.total && counted(runs.total, "run"), episodes.total && counted(episodes.total, "episode")];
  if (!given.search.trim()) setText($("#episode-total"), totals.filter(Boolean).join(" · "));
  const isCut = [episodes, listedRuns].some(({ rows, total }) => rows.length < total);
  const note = totals.some(Boolean) ? (isCut && limit >= MOST ? "Search to find others." : "") : "Nothing has those words.";
  setText($("#episode-note"), note);
  $("#episode-note").hidden = !note;
  $("#more-episodes").hidden = !isCut || limit >= MOST;
  document.body.classList.toggle("no-episodes", !episodes.all && !areSeveral);
});

for (const noun of ["run", "episode"]) arrowKeys($(`#${noun}-list`));
$("#all").addEventListener("click", () => choose({ episode: "" }));
$("#robot").addEventListener("change", ({ target }) => open({ episode: "", robot: target.value }));
$("#menu").addEventListener("click", () => showMenu(!document.body.classList.contains("choosing")));
addEventListener("keydown", (event) => event.key === "Escape" && showMenu(false));
$("#search").addEventListener("input", () => {
  limit = PAGE;
  update();
});
$("#more-episodes").addEventListener("click", () => {
  limit = Math.min(2 * limit, MOST);
  update();
});
