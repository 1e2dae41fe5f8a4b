// Commands go out one at a time, in order. What came of them arrives as a screen.

import { $ } from "./dom.js";

let queue = Promise.resolve();
let toastTimer;

export function toast(text) {
  $("#toast").textContent = text && `${text[0].toUpperCase()}${text.slice(1)}`;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), 1500 + 50 * text.length);
}

export async function post(name, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${name}`, options).catch(() => Promise.reject(new Error("The server does not reply.")));
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

export const command = (type, fields = {}) =>
  (queue = queue.then(() => post("command", { type, ...fields })).catch((error) => toast(error.message)));

export const act = ({ action, target, liquid }, pixel = null) => command("act", { action, target, liquid, pixel });

export function watch(show, lose) {
  const screens = new EventSource("api/screens");
  screens.onmessage = (message) => show(JSON.parse(message.data));
  screens.onerror = lose;
}
