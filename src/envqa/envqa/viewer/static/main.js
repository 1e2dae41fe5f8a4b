// The frame of the page: the server's state, the heading, and what stands in for an empty or missing record.

import { get } from "./api.js";
import { open } from "./commands.js";
import { $, fingerprint, html, list, setText } from "./dom.js";
import { counted, duration, hasClock, hasDate, number, useZone, when } from "./format.js";
import { linkToMoment, readLink } from "./link.js";
import { NOTHING_CHOSEN, busy, camera, cursor, feed, ready, report, state, update, view, watch, where } from "./state.js";
import "./ask.js";
import "./camera.js";
import "./episodes.js";
import "./go-to.js";
import "./incidents.js";
import "./keys.js";
import "./log.js";
import "./map.js";
import "./signals.js";
import "./steps.js";
import "./timeline.js";

function startAnew({ path, live }, before) {
  const isElsewhere = path !== before.path;
  setText($("#notice span"), isElsewhere ? `The system now uses another memory, so this page shows ${path}.` : `${path} was replaced or removed. This page shows what is there now.`);
  $("#notice").hidden = false;
  update({ scope: null, episode: null, robot: "", t: null, ...NOTHING_CHOSEN, zoom: null, following: live, playing: false, askAboutAll: false });
}

async function poll() {
  if (!state.server || !(document.hidden || busy())) {
    try {
      const [server, before] = [await get("server"), state.server];
      useZone(server.zones);
      report("server", undefined);
      if (fingerprint(server) !== fingerprint(before)) update({ server });
      if (!before) readLink();
      else if (server.path !== before.path || server.replacements !== before.replacements) startAnew(server, before);
      else if (server.revision !== before.revision) update({ growing: true });
    } catch (error) {
      report("server", error);
    }
  }
  setTimeout(poll, state.following ? 400 : 1000);
}

feed("scope", () => (state.episode === null ? {} : { episode: state.episode, robot: state.robot }), {
  // A label becomes its id, and the episode that the page opened on stays when a later one arrives.
  received: (scope, { episode = null }) => (episode === state.episode && scope.since !== null && !state.following ? { episode: scope.id } : {}),
});
feed("moment", () => {
  if (!ready()) return null;
  return { ...where(), t: cursor(), step: state.step, run: state.run, camera: camera(), only: camera() === state.camera ? "yes" : "" };
});

function facts({ episode, since, until, steps, failed, runs, omits_unclocked }) {
  const clocked = hasClock(since);
  return [
    episode && runs[0]?.robot && { text: runs[0].robot },
    steps && { text: counted(steps, "step") },
    failed && { text: `${number(failed)} failed`, kind: "failed" },
    { text: clocked ? (hasDate(since) ? when(since, "minute", "date") : `from ${when(since)} on the recording's clock`) : "in order, without a clock" },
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
  if (state.scope.robot) return ["No such robot", `This memory has nothing of ${state.scope.robot}.`, true];
  return state.server.live
    ? ["Waiting for the robot", "Nothing has been recorded yet. Steps, frames and poses appear here as they arrive."]
    : ["This memory is empty", "Fill it with `envqa import` or `envqa up`. The page will notice."];
}

watch(() => {
  const { server, scope, problems } = state;
  const offline = problems.server?.status === 0;
  const problem = Object.values(problems).find((error) => error && error.status !== 404 && (error.status || offline));
  const troubles = problem ? [problem.message] : (server?.troubles ?? []);
  $("#problem").hidden = !troubles.length;
  setText($("#problem"), troubles.join(" "));
  const isLive = server?.live && !problems.server && !server.troubles.length;
  $("#connection").hidden = !(offline || server?.live);
  $("#connection").className = `badge ${isLive ? "succeeded" : "failed"}`;
  setText($("#connection"), offline ? "Offline" : isLive ? "Live" : "Not live");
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
  const title = scope.episode ? scope.episode.task || scope.episode.label || scope.id : scope.robot ? `All of ${scope.robot}` : "All of memory";
  setText($("#title"), title);
  $("#title").title = scope.episode ? `${title}\n${scope.id}` : "";
  document.title = `${title} · envqa`;
  list($("#facts"), facts(scope), ({ text, kind }) => html("span", { class: kind }, text));
  $("#camera").hidden = !scope.cameras.length;
  $("#map").hidden = !scope.has_poses;
  $("#record").classList.toggle("unseen", !scope.cameras.length && !scope.has_poses);
  $("#report").href = $("#save-report").href = `api/report?${new URLSearchParams({ ...where(), ...(scope.is_large && state.zoom && view()) })}`;
});

$("#blank button").addEventListener("click", () => open({ episode: "", robot: "" }));
$("#notice button").addEventListener("click", () => ($("#notice").hidden = true));

for (const button of document.querySelectorAll(".enlarge")) {
  button.addEventListener("click", () => button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") !== "true"));
}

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
