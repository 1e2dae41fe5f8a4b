import { frameAddress } from "./api.js";
import { $, html, list, setText, svg } from "./dom.js";
import { duration, hasClock } from "./format.js";
import { camera, current, ready, state, update, watch } from "./state.js";

const image = $("#frame");
const STALE = 2e9; // nanoseconds
let requested = "";
let loading = false;
let broken = false;

function settle(event) {
  [loading, broken] = [false, event.type === "error"];
  update();
}

/** Only what was cited, or else what the step is about, gets a box, or a full room would hide the picture. */
function boxes({ frame, sightings, step, child }) {
  const cited = state.box?.frame === frame.id && state.box.edges.map((edge, at) => edge * (at % 2 ? image.naturalHeight : image.naturalWidth));
  const names = new Set(cited ? [] : [...(step?.args ?? []), ...(child?.args ?? [])]);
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
  const isCited = ({ box }) => box?.every((edge, at) => Math.abs(edge - cited[at]) < 2 * unit);
  const named = meant.map((sighting) => ({ label: isLargest(sighting) && sighting.type, unit, box: sighting.box }));
  list($("#boxes"), cited ? [{ label: sightings.find(isCited)?.type, unit, box: cited }] : named, box);
}

watch(() => {
  const moment = ready() && current("moment");
  if (!moment || !camera()) return;
  const { frame, sightings, t } = moment;
  list($("#cameras"), state.scope.cameras, (name) => html("option", { value: name }, name));
  $("#cameras").hidden = state.scope.cameras.length < 2;
  $("#cameras").value = frame?.camera ?? camera();
  // A request that is replaced never paints, so while scrubbing each one runs to its end.
  if (frame && frame.id !== requested && !loading) {
    [requested, loading] = [frame.id, true];
    image.src = frameAddress(frame.id);
    image.alt = `The view of ${frame.camera}`;
  }
  image.hidden = !frame || broken;
  $("#no-frame").hidden = !image.hidden;
  setText($("#no-frame"), frame ? "This frame cannot be shown." : "No frame of this moment.");
  setText($("#frame-time"), frame && hasClock(t) && t - frame.stamp > STALE ? `Taken ${duration(t - frame.stamp)} earlier` : "");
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
