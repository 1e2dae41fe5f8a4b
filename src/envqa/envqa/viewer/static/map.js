// The map, as a report draws it, and on it the robots at the moment and the way that they have just come.

import { seek, seekIncident } from "./commands.js";
import { $, fingerprint, html, list, setText, svg } from "./dom.js";
import { mapOf } from "./draw-map.js";
import { hasClock } from "./format.js";
import { current, feed, listedIncidents, ready, state, surveyed, update, watch, where } from "./state.js";

const TRAIL = 45n * 10n ** 9n;
const NARROW = 260; // pixels, in which names and numbers would hide the map
const REACH = 30; // pixels from a click
const holder = $("#plot");
let drawn = {};

/** A simulator's scenes cannot share a map, so it is of the moment's alone. */
const room = () => current("moment")?.room;

feed("paths", () => ready() && state.scope.has_poses && current("moment") && { ...where(), room: room() ?? "", ...(state.scope.is_large && !room() && surveyed()) });

/** No line is drawn where the way was not seen. */
function linesOf(points, landings) {
  const lines = [];
  points.forEach((point, at) => {
    const leapt = at && landings.some(({ stamp }) => points[at - 1].stamp < stamp && stamp <= point.stamp);
    if (!at || !point.joined || leapt) lines.push([point]);
    lines.at(-1).push(point);
  });
  return lines;
}

function draw(sheet, incidents, width, height) {
  const paths = sheet.paths.map((path) => {
    const landings = incidents.filter(({ run }) => run === path.run).flatMap((incident) => incident.landings);
    return { ...path, parts: linesOf(path.points.filter(({ x, y }) => x !== null && y !== null), landings) };
  });
  const isSmall = Math.min(width, 1.4 * height) < NARROW;
  holder.classList.toggle("small", isSmall);
  const data = {
    grid: sheet.grid,
    paths: paths.filter(({ parts }) => parts.length).map((path) => ({ ...path, lines: path.parts.map((part) => part.flatMap(({ x, y }) => [x, y])) })),
    places: isSmall ? [] : sheet.places,
    marks: incidents.map(({ key, number, title, grave, pose }) => ({ number, title, grave, x: pose.x, y: pose.y, isDot: isSmall && !grave && key !== state.incident })),
  };
  const [element, trails, robots] = [mapOf(data, width, () => undefined, height), svg("g"), svg("g")];
  element.insertBefore(trails, element.querySelector(".crowded, g:has(> g > .path)")?.nextSibling ?? null);
  element.insertBefore(robots, element.querySelector(".mark"));
  holder.replaceChildren(element);
  return { paths, incidents, trails, robots, view: element.view };
}

/** GPS gives no heading. */
function robot(pose, colour, hasHeading) {
  const transform = `translate(${drawn.view.x(pose.x)} ${drawn.view.y(pose.y)}) rotate(${(-pose.yaw * 180) / Math.PI})`;
  return svg("g", { class: `robot colour-${colour}`, transform }, hasHeading && svg("path", { d: "M0 0L28 -16A32 32 0 0 1 28 16z" }), svg("circle", { r: 7.5 }));
}

function trail({ parts, colour }, t) {
  const isRecent = ({ stamp }) => stamp <= t && (!hasClock(t) || stamp >= t - TRAIL);
  const lines = parts.map((part) => part.filter(isRecent).map(({ x, y }) => `${drawn.view.x(x)} ${drawn.view.y(y)}`));
  return svg("path", { class: `trail colour-${colour}`, d: lines.filter((line) => line.length).map((line) => `M${line.join(" ")}`).join("") });
}

function key(reply, sheet) {
  const named = sheet.paths.length > 1 || reply.sheets.length > 1 ? sheet.paths : [];
  const runs = new Set(named.map(({ colour }) => colour)).size === named.length ? named : [];
  const cut = reply.most ? `The latest ${reply.most} runs. ` : "";
  const text = `${cut}${sheet.grid ? "" : sheet.caption}${reply.sheets.length > 1 ? " Other runs have other maps." : ""}`;
  return [...runs.map(({ name, colour }) => ({ text: name, colour })), { text }].filter(({ text }) => text);
}

watch(() => {
  const [reply, moment] = ready() && state.scope.has_poses ? [current("paths"), current("moment")] : [];
  const sheet = moment && (reply?.sheets.find(({ paths }) => paths.some(({ run }) => run === moment.run)) ?? reply?.sheets.at(-1));
  if (!sheet || reply.given.room !== (moment.room ?? "")) {
    drawn = {};
    return holder.replaceChildren();
  }
  list($("#map-key"), key(reply, sheet), ({ text, colour }) => html("span", { title: text }, colour !== undefined && html("span", { class: `swatch colour-${colour}` }), text));
  const { clientWidth: width, clientHeight: height } = holder;
  if (!width || !height) return;
  const pathOf = ({ run }) => sheet.paths.find((path) => path.run === run);
  const isHere = (pose) => pose?.frame_id === sheet.frame_id && [pose.x, pose.y, pose.yaw].every(Number.isFinite) && pathOf(pose);
  const incidents = listedIncidents().filter(({ pose }) => isHere(pose) && (!moment.room || pose.episode === moment.room));
  const print = fingerprint([width, height, incidents, state.incident]);
  if (drawn.sheet !== sheet || drawn.print !== print) drawn = { ...draw(sheet, incidents, width, height), sheet, print };
  const chosen = incidents.find(({ key }) => key === state.incident);
  for (const mark of holder.querySelectorAll(".mark")) mark.setAttribute("aria-current", mark.dataset.number === `${chosen?.number}`);
  // An incident's own position is reckoned on from the last that the localiser gave.
  const poses = moment.poses.filter(isHere).map((pose) => (chosen?.start === moment.t && chosen.run === pose.run ? chosen.pose : pose));
  drawn.trails.replaceChildren(...drawn.paths.map((path) => trail(path, moment.t)));
  drawn.robots.replaceChildren(...poses.map((pose) => robot(pose, pathOf(pose).colour, !moment.degrees[pose.run])));
  const pose = poses.find(({ run }) => run === moment.run) ?? poses[0];
  const whose = pose && state.scope.runs.length > 1 && state.scope.runs.find(({ run }) => run === pose.run)?.robot;
  const point = pose && (moment.degrees[pose.run] ?? `${pose.x.toFixed(2)}, ${pose.y.toFixed(2)} m in ${pose.frame_id}`);
  const position = [whose, pose?.place, point].filter(Boolean).join(" · ");
  setText($("#position"), position || "no position at this moment");
});

holder.addEventListener("click", (event) => {
  if (!ready() || !drawn.view) return;
  const number = event.target.closest(".mark")?.dataset.number;
  if (number) return seekIncident(drawn.incidents.find((incident) => `${incident.number}` === number), { tab: "incidents" });
  const { left, top } = holder.getBoundingClientRect();
  const away = ({ x, y }) => Math.hypot(drawn.view.x(x) - (event.clientX - left), drawn.view.y(y) - (event.clientY - top));
  const points = drawn.paths.flatMap(({ run, parts }) => parts.flat().map((point) => ({ ...point, run })));
  const [nearest] = points.filter((point) => away(point) < REACH).sort((a, b) => away(a) - away(b));
  if (nearest) seek(nearest.stamp, { run: nearest.run });
});
new ResizeObserver(() => update()).observe(holder);
