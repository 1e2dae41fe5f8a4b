import { drawMap } from "./draw-map.js";
import { drawPlots } from "./draw-plots.js";

for (const holder of document.querySelectorAll("[data-draw]")) {
  const data = JSON.parse(holder.textContent);
  if (holder.dataset.draw === "map") drawMap(holder, data, (mark) => `#incident-${mark.number}`);
  else drawPlots(holder, data);
}
