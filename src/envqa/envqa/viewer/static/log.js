// The robot's log, around the moment.

import { seek } from "./commands.js";
import { $, arrowKeys, fingerprint, html, list, markCurrent, reveal } from "./dom.js";
import { hasClock, number, sameDay, when } from "./format.js";
import { bringCited, current, cursor, feed, ready, state, update, watch, where } from "./state.js";
import { tab } from "./tabs.js";

const NEAR_THE_EDGE = 5; // lines
const lines = $("#note-list");
let anchor = {};
let revealed;

const isShown = () => ready() && tab() === "notes";
const isPast = ({ stamp, serial }) => stamp < cursor() || (stamp === cursor() && (!state.line || serial <= state.line));

/** The page stays as it is for as long as the moment lies well within it. */
function holdsTheMoment({ rows, more_before: before, more_after: after }) {
  return !(before && !isPast(rows[NEAR_THE_EDGE])) && !(after && isPast(rows.at(-NEAR_THE_EDGE)));
}

feed("nodes", () => isShown() && where(), { pace: 5 });
feed("log", () => {
  if (!isShown()) return null;
  const given = { ...where(), search: $("#log-search").value, level: $("#log-level").value, node: $("#log-node").value };
  const page = current("log");
  const isSame = page && fingerprint({ ...given, ...anchor }) === fingerprint(page.given);
  if (!isSame || !holdsTheMoment(page)) anchor = { t: cursor(), line: state.line };
  return { ...given, ...anchor };
});

const goTo = ({ stamp, serial, run }) => seek(stamp, { line: serial, run });

function row({ line, dated }) {
  const { serial, stamp, level, source, text, count } = line;
  const head = [hasClock(stamp) && when(stamp, "tenth", dated && "day"), level, source, count > 1 && `${number(count)} times`];
  const attributes = { class: "line", "data-id": serial, "data-level": level, onclick: () => goTo(line) };
  return html("button", attributes, html("small", {}, head.filter(Boolean).join(" · ")), html("span", {}, text));
}

watch(() => {
  const page = isShown() && current("log");
  if (!page) return lines.replaceChildren();
  const names = current("nodes")?.names;
  if (names) list($("#log-node"), ["", ...names], (name) => html("option", { value: name }, name || "All nodes"));
  if ($("#log-node").value !== page.given.node) update();
  const dated = hasClock(state.scope.since) && !sameDay(state.scope.since, state.scope.until);
  list(lines, page.rows.map((line) => ({ line, dated })), row);
  const focus = markCurrent(lines, `${page.rows.findLast(isPast)?.serial}`) ?? lines.firstChild;
  if (focus && focus !== revealed) reveal(focus);
  revealed = focus;
  if (holdsTheMoment(page)) bringCited(focus);
  $("#earlier-lines").hidden = !page.more_before;
  $("#later-lines").hidden = !page.more_after;
  $("#no-notes").hidden = page.rows.length > 0;
});

new ResizeObserver(() => revealed?.isConnected && reveal(revealed)).observe($("#notes"));
arrowKeys(lines);
$("#notes .filters").addEventListener("input", () => update({ tab: "notes" }));
$("#earlier-lines").addEventListener("click", () => goTo(current("log").rows[0]));
$("#later-lines").addEventListener("click", () => goTo(current("log").rows.at(-1)));
