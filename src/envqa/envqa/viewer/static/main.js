// The frame of the page: the server's state, the heading, and what stands in for an empty or missing record.

import { get } from "./api.js";
import { open } from "./commands.js";
import { $, html, list, setText } from "./dom.js";
import { counted, duration, hasClock, hasDate, number, useZone, when } from "./format.js";
import { linkToMoment, readLink } from "./link.js";
import { busy, camera, cursor, feed, ready, report, state, update, watch } from "./state.js";
import "./ask.js";
import "./camera.js";
import "./episodes.js";
import "./keys.js";
import "./map.js";
import "./steps.js";
import "./timeline.js";

async function poll() {
  if (!state.server || !(document.hidden || busy())) {
    try {
      const [server, before] = [await get("server"), state.server];
      useZone(server.zones);
      report("server", undefined);
      if (server.revision !== before?.revision) update({ server, growing: Boolean(before) });
      if (!before) readLink();
    } catch (error) {
      report("server", error);
    }
  }
  setTimeout(poll, state.following ? 400 : 1000);
}

feed(
  "scope",
  () => (state.episode === null ? {} : { episode: state.episode }),
  // A label becomes its id, and the episode that the page opened on stays when a later one arrives.
  (scope, { episode = null }) => (episode === state.episode && scope.since !== null && !state.following ? { episode: scope.id } : {}),
);
feed("moment", () => ready() && { episode: state.scope.id, t: cursor(), step: state.step, camera: camera() });

function facts({ episode, since, until, steps, failed, omits_unclocked }) {
  const clocked = hasClock(since);
  return [
    { text: counted(steps, "step") },
    failed && { text: `${number(failed)} failed`, kind: "failed" },
    { text: clocked ? (hasDate(since) ? when(since, "minute", "date") : `from ${when(since)} on the robot's clock`) : "in order, without a clock" },
    clocked && { text: duration(until - since) },
    episode?.scene && { text: episode.scene },
    episode?.renderer && { text: `${episode.renderer} simulator` },
    omits_unclocked && { text: "episodes without a clock are only in the list" },
  ].filter(Boolean);
}

function blank() {
  const missing = state.problems.scope;
  if (missing?.status === 404 && missing.given.episode === state.episode) {
    return ["No such episode", `${missing.message} It may have been forgotten, or the link may be for another memory.`, true];
  }
  if (state.scope?.since !== null) return null;
  return state.server.live
    ? ["Waiting for the robot", "Nothing has been recorded yet. Steps, frames and poses appear here as they arrive."]
    : ["This memory is empty", "Fill it with `envqa import` or `envqa up`. The page will notice."];
}

watch(() => {
  const { server, scope, problems } = state;
  const offline = problems.server?.status === 0;
  const problem = Object.values(problems).find((error) => error && error.status !== 404 && (error.status || offline));
  $("#problem").hidden = !problem;
  setText($("#problem"), problem?.message ?? "");
  $("#connection").hidden = !(offline || server?.live);
  $("#connection").className = `badge ${offline ? "failed" : "succeeded"}`;
  setText($("#connection"), offline ? "Offline" : "Live");
  setText($("#source"), server?.title ?? "");

  const [headline, advice, offersAll] = blank() ?? [];
  $("#blank").hidden = !headline;
  $("#record").hidden = Boolean(headline) || !scope;
  if (headline) {
    setText($("#blank h1"), headline);
    $("#blank p").replaceChildren(...advice.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part)));
    $("#blank button").hidden = !offersAll;
  }
  $("#copy").disabled = !ready();
  if (!ready()) return;
  const title = scope.episode ? scope.episode.task || scope.episode.label || scope.id : "All of memory";
  setText($("#title"), title);
  $("#title").title = scope.episode ? `${title}\n${scope.id}` : "";
  document.title = `${title} · envqa`;
  list($("#facts"), facts(scope), ({ text, kind }) => html("span", { class: kind }, text));
  $("#camera").hidden = !scope.cameras.length;
  $("#map").hidden = !scope.has_poses;
  $("#notes").hidden = !scope.has_notes;
});

$("#blank button").addEventListener("click", () => open({ episode: "" }));

$("#copy").addEventListener("click", async () => {
  const link = new URL(linkToMoment(), location.href).href;
  try {
    await navigator.clipboard.writeText(link);
    setText($("#copy span"), "Copied");
    setTimeout(() => setText($("#copy span"), "Copy link"), 1500);
  } catch {
    prompt("A link to this moment", link);
  }
});

$("#theme").addEventListener("click", () => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = localStorage.theme = theme === system ? "" : theme;
});

poll();
document.documentElement.dataset.theme = localStorage.theme ?? "";
