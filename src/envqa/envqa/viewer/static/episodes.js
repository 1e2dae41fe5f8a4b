import { open } from "./commands.js";
import { $, arrowKeys, html, list, markCurrent, reveal, setText } from "./dom.js";
import { counted, hasClock, number, when } from "./format.js";
import { feed, state, update, watch } from "./state.js";

const PAGE = 50;
const MOST = 1000;
let limit = PAGE;
let revealed;

feed("episodes", () => ({ search: $("#search").value, limit }));

function showMenu(shown) {
  $("#menu").setAttribute("aria-expanded", shown);
  document.body.classList.toggle("choosing", shown);
}

function choose(episode) {
  showMenu(false);
  update({ askAboutAll: false });
  open({ episode });
}

function row({ id, task, label, start, steps, failed }) {
  const name = task || label || id;
  return html(
    "button",
    { class: "episode", "data-id": id, title: name, onclick: () => choose(id) },
    html("b", {}, name),
    html(
      "small",
      {},
      hasClock(start) && html("span", {}, when(start, "minute", "day")),
      html("span", {}, counted(steps, "step")),
      failed && html("span", { class: "failed" }, `${number(failed)} failed`),
    ),
  );
}

function note({ rows, total, given }) {
  if (!total) return given.search.trim() ? "No episode has those words." : "";
  return rows.length >= MOST && total > MOST ? `These are the latest ${number(MOST)}. Search to find others.` : "";
}

watch(() => {
  const { episodes, scope } = state;
  if (!episodes) return;
  const searching = Boolean(episodes.given.search.trim());
  list($("#episode-list"), episodes.rows, row);
  const chosen = markCurrent($("#episode-list"), state.episode ?? scope?.id);
  if (chosen && revealed !== chosen.dataset.id) reveal(chosen);
  revealed = chosen?.dataset.id;
  $("#all").setAttribute("aria-current", (state.episode ?? scope?.id) === "");
  if (!searching) setText($("#episode-total"), counted(episodes.total, "episode"));
  setText($("#episode-note"), note(episodes));
  $("#episode-note").hidden = !note(episodes);
  $("#more-episodes").hidden = episodes.rows.length >= Math.min(episodes.total, MOST);
  document.body.classList.toggle("no-episodes", !episodes.total && !searching);
});

arrowKeys($("#episode-list"));
$("#all").addEventListener("click", () => choose(""));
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
