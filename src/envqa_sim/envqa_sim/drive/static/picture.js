// The camera's picture, the outlines of the things in it, and the menu that a click opens.

import { $, html } from "./dom.js";
import { act } from "./server.js";

const POINTED = [255, 255, 255];
const WANTED = [255, 176, 32];
const SLACK = 4; // pixels by which a click may miss a small thing that the step needs

const [frame, picture, marks, menu] = ["#frame", "#picture", "#marks", "#menu"].map($);
let screen, mask, pointer, chosen;

export async function showPicture(latest) {
  const { size, jpeg, runs } = latest.view;
  const isNew = jpeg !== screen?.view.jpeg;
  if (isNew || latest.phase !== screen.phase) closeMenu();
  screen = latest;
  mask = new Uint16Array(size * size);
  for (let run = 0, at = 0; run < runs.length; at += runs[run + 1], run += 2) mask.fill(runs[run], at, at + runs[run + 1]);
  outline();
  if (!isNew) return;
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (letter) => letter.charCodeAt(0))]));
  if (screen.view.jpeg !== jpeg) return;
  picture.width = picture.height = size;
  picture.getContext("2d").drawImage(image, 0, 0);
}

const thingOf = (number) => screen.things[screen.view.legend[number]];

/** The thing under the pointer, and a pixel of it. */
function pointed() {
  if (!pointer || !screen) return {};
  const { size } = screen.view;
  const [column, row] = pointer.map((at) => Math.floor((at / frame.clientWidth) * size));
  const at = (x, y) => ({ thing: x >= 0 && x < size ? thingOf(mask[y * size + x]) : undefined, pixel: [x, y] });
  const near = [at(column, row)];
  for (let y = -SLACK; y <= SLACK; y++) for (let x = -SLACK; x <= SLACK; x++) near.push(at(column + x, row + y));
  return near.find(({ thing }) => thing?.wanted) ?? near[0];
}

function outline() {
  const { size, legend } = screen.view;
  const thing = chosen ?? pointed().thing;
  const colours = [];
  for (const number of Object.keys(legend)) {
    if (thingOf(number)?.wanted) colours[number] = WANTED;
    else if (thing && legend[number] === thing.id && thing.offers.length) colours[number] = POINTED;
  }
  const image = new ImageData(size, size);
  mask.forEach((number, at) => {
    if (!colours[number]) return;
    const isEdge = [at - 1, at + 1, at - size, at + size].some((beside) => (mask[beside] ?? number) !== number);
    image.data.set(colours[number], 4 * at);
    image.data[4 * at + 3] = isEdge ? 235 : legend[number] === thing?.id ? 45 : 0;
  });
  marks.width = marks.height = size;
  marks.getContext("2d").putImageData(image, 0, 0);
  marks.style.cursor = thing?.offers.length ? "pointer" : "default";
  const tag = $("#pointed");
  tag.hidden = !thing || Boolean(chosen) || !pointer;
  if (tag.hidden) return;
  tag.textContent = [thing.name, ...thing.states].join(" · ");
  Object.assign(tag.style, { left: `${pointer[0]}px`, top: `${pointer[1]}px` });
}

function openMenu() {
  const { thing, pixel } = pointed();
  if (!thing?.offers.length) return;
  chosen = thing;
  const choose = (offer) => {
    closeMenu();
    act(offer, pixel);
  };
  const item = (offer, index) =>
    html(
      "button",
      { role: "menuitem", class: offer.helps ? "helps" : undefined, disabled: offer.far || undefined, onclick: () => choose(offer) },
      html("span", {}, offer.label),
      html("small", { "aria-hidden": true }, offer.far ? "too far" : index < 9 && `${index + 1}`),
    );
  const title = html("div", { class: "row" }, html("b", { class: "name" }, thing.name), html("small", {}, thing.states.join(", ")));
  menu.replaceChildren(title, ...thing.offers.map(item));
  menu.hidden = false;
  const [left, top] = [menu.offsetWidth, menu.offsetHeight].map((length, axis) =>
    Math.max(0, Math.min(pointer[axis] + 8, frame.clientWidth - length)),
  );
  Object.assign(menu.style, { left: `${left}px`, top: `${top}px` });
  menu.querySelector("button:enabled")?.focus({ preventScroll: true });
  outline();
}

function closeMenu() {
  menu.hidden = true;
  chosen = undefined;
}

/** Whether the key was one for the menu. */
export function pressInMenu(event) {
  if (menu.hidden) return false;
  const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code)?.[1];
  if (digit) menu.querySelectorAll("button")[digit - 1]?.click();
  if (event.code === "Escape") closeMenu();
  outline();
  return Boolean(digit);
}

function point(event) {
  pointer = event.type === "pointerleave" ? undefined : [event.offsetX, event.offsetY];
  if (screen) outline();
}

marks.addEventListener("pointermove", point);
marks.addEventListener("pointerleave", point);
addEventListener("click", (event) => {
  if (!menu.hidden && !menu.contains(event.target)) {
    closeMenu();
    outline();
  } else if (event.target === marks) {
    point(event);
    openMenu();
  }
});
