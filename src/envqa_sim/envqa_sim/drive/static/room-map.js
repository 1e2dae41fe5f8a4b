// The room from above, with the agent and the things that the step needs.

import { $, svg } from "./dom.js";

const MARGIN = 0.85; // metres beyond where the agent can stand

export function showMap({ floor, furniture, wanted, agent: [x, y, heading] }) {
  const [[left, width], [top, height]] = [0, 1].map((axis) => {
    const places = floor.map((point) => point[axis]);
    return [Math.min(...places) - MARGIN, Math.max(...places) - Math.min(...places) + 2 * MARGIN];
  });
  $("#map").setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
  $("#map").replaceChildren(
    ...furniture.map(([x, y, width, height]) => svg("rect", { x, y, width, height, rx: 0.04 })),
    svg("path", { class: "floor", d: floor.map((point) => `M${point}h0`).join("") }),
    svg(
      "g",
      { transform: `translate(${x} ${y}) rotate(${heading})` },
      svg("path", { class: "sight", d: "M0 0l-.75-1.3a1.5 1.5 0 0 1 1.5 0z" }), // the camera's 60°, and the reach
      svg("circle", { class: "agent", r: 0.14 }),
    ),
    ...wanted.map(([cx, cy]) => svg("circle", { class: "wanted", cx, cy, r: 0.12 })),
  );
}
