// Paths on an occupancy grid, or on ruled paper. All lengths in the data are metres, with y up:
//   grid:   null, or {image, x, y, yaw, resolution, width, height}, placed by its lower left corner
//   paths:  [{name, colour, lines: [[x, y, x, y, ...]]}]; nothing joins one line to the next
//   places: [{name, x, y}]
//   marks:  [{number, title, grave, x, y, isDot?}]

import { svg } from "./dom.js";

const MARGIN = 34; // pixels
const PIN = 10;

/** `linkOf` gives the address to which a mark leads. */
export function drawMap(holder, data, linkOf = () => undefined) {
  let width = 0;
  const draw = () => {
    if (holder.clientWidth && holder.clientWidth !== width) holder.replaceChildren(mapOf(data, (width = holder.clientWidth), linkOf));
  };
  draw();
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(holder);
}

/** Without a height, it takes what it needs. The element's `view` turns metres into its pixels. */
export function mapOf(data, width, linkOf, givenHeight) {
  const [left, right, bottom, top] = boundsOf(data);
  const tallest = givenHeight ?? Math.min(620, width * 1.2);
  const margin = givenHeight ? Math.min(MARGIN, width / 24, tallest / 14) : MARGIN;
  const scale = Math.min((width - 2 * margin) / (right - left), (tallest - 2 * margin) / (top - bottom));
  const height = givenHeight ?? Math.max(240, (top - bottom) * scale + 2 * MARGIN);
  const view = {
    width,
    height,
    scale,
    x: (metres) => +(width / 2 + (metres - (left + right) / 2) * scale).toFixed(1),
    y: (metres) => +(height / 2 - (metres - (bottom + top) / 2) * scale).toFixed(1),
  };
  const taken = []; // boxes that a label or a pin covers
  const element = svg(
    "svg",
    { class: "drawn-map", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "The robot's path" },
    data.grid && gridOf(data.grid, view),
    rulesOf(view, !data.grid),
    svg("g", { class: data.paths.length > 8 ? "crowded" : "" }, data.paths.map((path) => pathOf(path, view))),
    data.places.map((place) => placeOf(place, view, taken)),
    data.marks.toSorted((a, b) => b.grave - a.grave || b.number - a.number).map((mark) => markOf(mark, view, taken, linkOf(mark))).reverse(),
  );
  return Object.assign(element, { view });
}

/** The whole grid, unless the paths would be lost on it. */
function boundsOf({ grid, paths, places, marks }) {
  const box = [Infinity, -Infinity, Infinity, -Infinity];
  const grow = (to, x, y) => to.splice(0, 4, Math.min(to[0], x), Math.max(to[1], x), Math.min(to[2], y), Math.max(to[3], y));
  for (const line of paths.flatMap((path) => path.lines)) for (let at = 0; at < line.length; at += 2) grow(box, line[at], line[at + 1]);
  for (const { x, y } of [...places, ...marks]) grow(box, x, y);
  if (box[0] === Infinity) grow(box, 0, 0);
  const reach = Math.max(box[1] - box[0], box[3] - box[2], 2);
  const padded = (by) => [box[0] - by, box[1] + by, box[2] - by, box[3] + by];
  if (!grid) return padded(Math.max(reach / 40, 0.5));
  const [whole, near, cos, sin] = [padded(0.5), padded(Math.max(reach / 2, 3)), Math.cos(grid.yaw), Math.sin(grid.yaw)];
  for (const along of [0, grid.width]) {
    for (const up of [0, grid.height]) grow(whole, grid.x + along * cos - up * sin, grid.y + along * sin + up * cos);
  }
  return whole.map((edge, side) => (side % 2 ? Math.min : Math.max)(edge, near[side]));
}

function gridOf(grid, view) {
  const [width, height] = [grid.width * view.scale, grid.height * view.scale];
  const transform = `translate(${view.x(grid.x)} ${view.y(grid.y)}) rotate(${(-grid.yaw * 180) / Math.PI})`;
  const cells = grid.resolution * view.scale >= 1 ? "whole-cells" : undefined; // smaller ones are blended, or thin walls would vanish
  return svg("image", { class: cells, href: grid.image, y: -height, width, height, transform, preserveAspectRatio: "none" });
}

/** Coordinates along two edges, and a scale. */
function rulesOf(view, isRuled) {
  const least = 60 / view.scale;
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(least))).find((each) => each >= least);
  const ticks = (pixelOf, size) => {
    const [zero, pitch] = [pixelOf(0), Math.sign(pixelOf(1000 * step) - pixelOf(0)) * step * view.scale];
    const first = Math.floor(Math.min(-zero / pitch, (size - zero) / pitch));
    return Array.from({ length: Math.ceil(size / Math.abs(pitch)) + 2 }, (_, at) => +((first + at) * step).toPrecision(12))
      .map((metres) => [`${metres}`, pixelOf(metres)])
      .filter(([, pixel]) => pixel > 20 && pixel < size - 20);
  };
  const { width, height } = view;
  const bar = step * view.scale;
  return svg(
    "g",
    { class: "rules" },
    ticks(view.x, width).flatMap(([label, x]) => [
      svg("line", { class: "rule", x1: x, x2: x, y1: isRuled ? 0 : height - 4, y2: height }),
      svg("text", { x, y: height - 7, "text-anchor": "middle" }, label),
    ]),
    ticks(view.y, height).flatMap(([label, y]) => [
      svg("line", { class: "rule", y1: y, y2: y, x2: isRuled ? width : 4 }),
      svg("text", { x: 7, y: y + 4 }, label),
    ]),
    svg("path", { class: "scale", d: `M${width - 14 - bar} 12v5h${bar}v-5` }),
    svg("text", { x: width - 20 - bar, y: 19, "text-anchor": "end" }, `${+step.toPrecision(3)} m`),
  );
}

function pathOf({ name, colour, lines }, view) {
  const points = (line) => line.map((metres, at) => (at % 2 ? view.y : view.x)(metres)).join(" ");
  return svg(
    "g",
    { class: `colour-${colour}` },
    svg("title", {}, name),
    svg("path", { class: "path", d: lines.map((line) => `M${points(line)}`).join("") }),
    svg("circle", { class: "start", cx: view.x(lines[0][0]), cy: view.y(lines[0][1]), r: 5 }),
  );
}

/** The first of these centres at which a box of this size is in view and covers nothing. */
function freeSpot(centres, [across, down], view, taken) {
  const spot = centres.find(
    ([x, y]) =>
      x > across && x < view.width - across && y > down && y < view.height - down &&
      taken.every((box) => Math.abs(box.x - x) >= box.across + across || Math.abs(box.y - y) >= box.down + down),
  );
  if (spot) taken.push({ x: spot[0], y: spot[1], across, down });
  return spot;
}

function placeOf(place, view, taken) {
  const [x, y, name] = [view.x(place.x), view.y(place.y), place.name.slice(0, 30)];
  const half = name.length * 3.6;
  const spot = freeSpot([[x, y - 19], [x, y + 19], [x + half + 12, y], [x - half - 12, y]], [half, 7], view, taken);
  return svg(
    "g",
    {},
    svg("circle", { class: "dot", cx: x, cy: y, r: 2.5 }, svg("title", {}, place.name)),
    spot && svg("text", { class: "place", x: spot[0], y: spot[1] + 4 }, name),
  );
}

/** A pin steps aside for others, on a line from its true place. Where there is no room, only a dot is left. */
function markOf(mark, view, taken, href) {
  const [x, y] = [view.x(mark.x), view.y(mark.y)];
  const radius = PIN + 3.5 * Math.max(`${mark.number}`.length - 2, 0);
  const around = [2.4, 4.5].flatMap((far) => [1, 3, 5, 7, 0, 2, 4, 6].map((eighth) => [far * radius, (eighth * Math.PI) / 4]));
  const centres = [[x, y], ...around.map(([far, angle]) => [x + far * Math.cos(angle), y + far * Math.sin(angle)])];
  const [pinX, pinY] = freeSpot(mark.isDot ? [] : centres, [radius, radius], view, taken) ?? [];
  return svg(
    "a",
    { class: mark.grave ? "mark grave" : "mark", href, "data-number": mark.number },
    svg("title", {}, `${mark.number}. ${mark.title}`),
    svg("circle", { cx: x, cy: y, r: 4 }),
    pinX && [
      svg("line", { x1: x, y1: y, x2: pinX, y2: pinY }),
      svg("circle", { cx: pinX, cy: pinY, r: radius + 0.5 }),
      svg("text", { x: pinX, y: pinY + 4 }, `${mark.number}`),
    ],
  );
}
