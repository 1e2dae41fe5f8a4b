// Going to a typed date or time. The server reads it, since the times are in its zone.

import { get } from "./api.js";
import { open, seek } from "./commands.js";
import { $, setText } from "./dom.js";
import { hasClock } from "./format.js";
import { cursor, ready, state, watch, where } from "./state.js";

function complain(text) {
  setText($("#go-problem"), text);
  $("#go-problem").hidden = !text;
}

watch(() => ready() && ($("#go-form").hidden = !hasClock(state.scope.since)));

$("#go").addEventListener("input", () => complain(""));
$("#go-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!ready()) return;
  try {
    const { episode, robot, t, until } = await get("typed", { ...where(), t: cursor(), time: $("#go").value });
    const day = until === null ? {} : { zoom: { since: t, until } };
    if (episode === state.scope.id && robot === state.scope.robot) seek(t, day);
    else open({ episode, robot, t, ...day });
    $("#go").value = "";
    $("#track").focus({ preventScroll: true });
  } catch (error) {
    complain(error.message);
  }
});
