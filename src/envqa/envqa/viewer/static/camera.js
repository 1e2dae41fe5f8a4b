import { frameAddress } from "./api.js";
import { $, html, list, setText, svg } from "./dom.js";
import { duration, hasClock } from "./format.js";
import { camera, current, ready, state, update, watch } from "./state.js";

const image = $("#frame");
const STALE = 5e9; // nanoseconds
let requested = "";
let loading = false;
let broken = false;

function settle(event) {
  [loading, broken] = [false, event.type === "error"];
  update();
}

/** Only what the step is about gets a box, or a full room would hide the picture. */
function boxes({ sightings, step, child }) {
  const names = new Set([...(step?.args ?? []), ...(child?.args ?? [])]);
  const unit = image.naturalHeight / 300;
  const area = ({ box: [left, top, right, bottom] }) => (right - left) * (bottom - top);
  const meant = sightings.filter((sighting) => sighting.box && names.has(sighting.type)).sort((a, b) => area(b) - area(a));
  const isLargest = (sighting) => sighting === meant.find(({ type }) => type === sighting.type);
  const box = ({ label, unit, box: [left, top, right, bottom] }) =>
    svg(
      "g",
      {},
      svg("rect", { x: left, y: top, width: right - left, height: bottom - top, rx: 2 * unit }),
      svg("text", { x: left + 2 * unit, y: Math.max(top - 4 * unit, 13 * unit), "font-size": 12 * unit, "stroke-width": 3 * unit }, label),
    );
  $("#boxes").setAttribute("viewBox", `0 0 ${image.naturalWidth} ${image.naturalHeight}`);
  list($("#boxes"), meant.map((sighting) => ({ label: isLargest(sighting) && sighting.type, unit, box: sighting.box })), box);
}

watch(() => {
  const moment = ready() && current("moment");
  if (!moment || !camera()) return;
  const { frame, sightings, t } = moment;
  list($("#cameras"), state.scope.cameras, (name) => html("option", { value: name }, name));
  $("#cameras").hidden = state.scope.cameras.length < 2;
  $("#cameras").value = camera();
  // A request that is replaced never paints, so while scrubbing each one runs to its end.
  if (frame && frame.id !== requested && !loading) {
    [requested, loading] = [frame.id, true];
    image.src = frameAddress(frame.id);
    image.alt = `The view of ${frame.camera}`;
  }
  image.hidden = !frame || broken;
  $("#no-frame").hidden = !image.hidden;
  setText($("#no-frame"), frame ? "This frame cannot be shown." : "No frame yet at this moment.");
  setText($("#frame-time"), frame && hasClock(t) && t - frame.stamp > STALE ? `last kept ${duration(t - frame.stamp)} earlier` : "");
  if (image.hidden) $("#boxes").replaceChildren();
  else if (!loading) boxes(moment);
  const types = [...new Set(sightings.map((sighting) => sighting.type))].join(", ");
  $("#in-view").hidden = !state.scope.has_sightings;
  $("#in-view").title = types;
  setText($("#in-view"), types ? `In view: ${types}` : "No sightings in this frame");
});

image.addEventListener("load", settle);
image.addEventListener("error", settle);
$("#cameras").addEventListener("change", (event) => update({ camera: event.target.value }));
