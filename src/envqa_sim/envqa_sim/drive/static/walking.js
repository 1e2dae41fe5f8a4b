// Keys that are held together make one move. They go by their place on the keyboard, so any layout works.

import { command } from "./server.js";

const KEYS = {
  KeyW: ["ahead", 1], KeyS: ["ahead", -1], KeyD: ["right", 1], KeyA: ["right", -1],
  ArrowRight: ["turn", 1], ArrowLeft: ["turn", -1], KeyE: ["turn", 1], KeyQ: ["turn", -1],
  ArrowDown: ["look", 1], ArrowUp: ["look", -1],
};
const FIRST_REPEAT = 280; // milliseconds; a tap is one step
const REPEAT = 140;
const FAST_TURN = 3;

const held = new Set();
let fast = false;
let presses = 0;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function move(codes) {
  const sum = { ahead: 0, right: 0, turn: 0, look: 0 };
  for (const [axis, way] of [...codes].map((code) => KEYS[code])) sum[axis] += way;
  sum.turn *= fast ? FAST_TURN : 1;
  return Object.values(sum).some(Boolean) && command("move", sum);
}

/** Whether the key was one for walking. */
export function press(event) {
  fast = event.shiftKey;
  if (!KEYS[event.code]) return false;
  if (!event.repeat) keepMoving(event.code);
  return true;
}

async function keepMoving(code) {
  held.add(code);
  const latest = ++presses;
  await Promise.all([move(held), pause(held.size > 1 ? REPEAT : FIRST_REPEAT)]);
  while (held.size && latest === presses) await Promise.all([move(held), pause(REPEAT)]);
}

addEventListener("keyup", (event) => {
  fast = event.shiftKey;
  held.delete(event.code);
});
addEventListener("blur", () => held.clear());
