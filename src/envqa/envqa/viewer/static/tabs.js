// The incidents, the steps and the log share one panel.

import { $ } from "./dom.js";
import { current, listedIncidents, ready, state, update, watch } from "./state.js";

const buttons = [...document.querySelectorAll("[data-tab]")];
let wantsFocus = false;

const offered = () => ["incidents", state.scope.steps && "steps", state.scope.has_notes && "notes"].filter(Boolean);

/** Until one is chosen: what went wrong, or else what was done, or else what was logged. A live robot's steps come first. */
export function tab() {
  if (offered().includes(state.tab)) return state.tab;
  const isWatched = (state.following || state.step) && !state.incident && state.scope.steps;
  const hasNone = current("incidents") && !listedIncidents().length;
  return isWatched || hasNone ? (offered()[1] ?? "incidents") : "incidents";
}

export function focusList(name) {
  if (!ready() || !offered().includes(name)) return;
  wantsFocus = true;
  update({ tab: name });
}

watch(() => {
  if (!ready()) return;
  for (const button of buttons) {
    const name = button.dataset.tab;
    button.hidden = !offered().includes(name);
    button.setAttribute("aria-selected", name === tab());
    $(`#${name}`).hidden = name !== tab();
  }
  // After the list's own watcher, which may only now have its rows.
  if (wantsFocus) queueMicrotask(() => {
    const first = $(`#${tab()} input, #${tab()} .scrolls [tabindex="0"]`);
    first?.focus();
    wantsFocus = !first && !current(tab());
  });
});

for (const button of buttons) button.addEventListener("click", () => update({ tab: button.dataset.tab }));
// A list stays once it has been used.
$("#lists").addEventListener("click", (event) => event.target.closest("[role=tabpanel]") && ready() && update({ tab: tab() }), true);
