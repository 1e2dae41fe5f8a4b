// The path from above, with x to the right and y up.

import { seek, seekStep } from "./commands.js";
import { $, setText, svg } from "./dom.js";
import { deed, roundUp } from "./format.js";
import { current, feed, ready, state, update, view, watch } from "./state.js";

const MARGIN = 36; // pixels
const LEAST_SIZE = 2; // metres
const plot = $("#plot");
let drawn = {};

feed("path", () => {
  if (!ready() || !state.scope.has_poses) return null;
  const { since, until } = state.scope.id ? state.scope : view();
  return { episode: state.scope.id, since, until };
});

function projection(points, width, height) {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, right, bottom, top] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const fit = (pixels, metres) => Math.max(1, pixels - 2 * MARGIN) / Math.max(metres, LEAST_SIZE);
  const scale = Math.min(fit(width, right - left), fit(height, top - bottom));
  const at = ({ x, y }) => [width / 2 + (x - (left + right) / 2) * scale, height / 2 - (y - (bottom + top) / 2) * scale];
  return { scale, at };
}

function grid({ scale, at }, width, height) {
  const metres = roundUp(32 / scale);
  const spacing = metres * scale;
  const [x0, y0] = at({ x: 0, y: 0 });
  let d = "";
  for (let x = x0 % spacing; x < width; x += spacing) d += `M${x} 0V${height}`;
  for (let y = y0 % spacing; y < height; y += spacing) d += `M0 ${y}H${width}`;
  return [
    svg("path", { class: "grid", d }),
    svg("path", { class: "scale", d: `M12 ${height - 16}v4h${spacing}v-4` }),
    svg("text", { x: 18 + spacing, y: height - 11 }, `${+metres.toPrecision(1)} m`),
  ];
}

/** No line is drawn where the way was not seen. */
function line(points, at) {
  return points.map((point, index) => (point.joined && index ? `L${at(point)}` : `M${at(point)}h0`)).join("");
}

function stops(path, at, width) {
  const taken = [];
  const failedLast = [...path.stops].sort((a, b) => (a.step.outcome === "failed") - (b.step.outcome === "failed"));
  return failedLast.map((stop) => {
    const { step } = stop;
    const [x, y] = at(stop);
    const name = (stop.place || step.args.at(-1) || "").slice(0, 20);
    const half = name.length * 3.4;
    const middle = Math.min(Math.max(x, half + 4), width - half - 4);
    const crowded = taken.some((other) => Math.abs(other.middle - middle) < other.half + half + 4 && Math.abs(other.y - y) < 14);
    const named = /\p{L}/u.test(name) && !crowded;
    if (named) taken.push({ middle, y, half });
    const onclick = (event) => {
      event.stopPropagation();
      seekStep(step);
    };
    return svg(
      "g",
      { class: `stop ${step.outcome}`, onclick },
      svg("title", {}, deed(step)),
      svg("circle", { cx: x, cy: y, r: step.outcome === "failed" ? 9.5 : 4 }),
      step.outcome === "failed" && svg("path", { d: `M${x - 2.5} ${y - 2.5}l5 5m0 -5l-5 5` }),
      named && svg("text", { x: middle, y: y - 14, "text-anchor": "middle" }, name),
    );
  });
}

function draw(path, pose, width, height) {
  const points = path.points.filter(({ x, y }) => x !== null && y !== null);
  const fitted = projection(points.length ? points : [pose ?? { x: 0, y: 0 }], width, height);
  const travelled = svg("path", { class: "travelled" });
  const robot = svg("g", { id: "robot" }, svg("path", { class: "gaze", d: "M0 0L26 -15A30 30 0 0 1 26 15z" }), svg("circle", { r: 6 }));
  const whole = svg("path", { class: "route", d: line(points, fitted.at) });
  plot.replaceChildren(...grid(fitted, width, height), whole, travelled, ...stops(path, fitted.at, width), robot);
  return { path, width, height, points, travelled, robot, at: fitted.at };
}

watch(() => {
  const [path, moment] = ready() && state.scope.has_poses ? [current("path"), current("moment")] : [];
  const { clientWidth: width, clientHeight: height } = plot.parentElement;
  if (!path || !moment || !width) return;
  const { pose } = moment;
  if (drawn.path !== path || drawn.width !== width || drawn.height !== height) drawn = draw(path, pose, width, height);
  drawn.travelled.setAttribute("d", line(drawn.points.filter(({ stamp }) => stamp <= moment.t), drawn.at));
  const placed = pose && [pose.x, pose.y, pose.yaw].every(Number.isFinite);
  drawn.robot.style.display = placed ? "" : "none";
  if (placed) drawn.robot.setAttribute("transform", `translate(${drawn.at(pose)}) rotate(${(-pose.yaw * 180) / Math.PI})`);
  const position = placed && `${pose.place ? `${pose.place} · ` : ""}${pose.x.toFixed(2)}, ${pose.y.toFixed(2)} m in ${pose.frame_id}`;
  setText($("#position"), position || "no pose yet");
});

plot.addEventListener("click", (event) => {
  const { left, top } = plot.getBoundingClientRect();
  const away = (point) => Math.hypot(drawn.at(point)[0] - (event.clientX - left), drawn.at(point)[1] - (event.clientY - top));
  const [nearest] = (drawn.points ?? []).filter((point) => away(point) < 30).sort((a, b) => away(a) - away(b));
  if (nearest && ready()) seek(nearest.stamp);
});
new ResizeObserver(() => update()).observe(plot.parentElement);
