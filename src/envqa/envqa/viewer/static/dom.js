// Recorded text enters the page only through these, and so only ever as text.

export const $ = (selector) => document.querySelector(selector);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") for (const [property, setting] of Object.entries(value)) element.style.setProperty(property, setting);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const icon = (name, label) =>
  svg("svg", { class: name, role: label && "img", "aria-label": label }, svg("use", { href: `#i-${name}` }));

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const fingerprint = (value) => JSON.stringify(value, (_, item) => (typeof item === "bigint" ? `${item}` : item));

const fingerprints = new WeakMap();

/** Makes `parent` show `items`. Those that have not changed keep their element, and with it focus and clicks. */
export function list(parent, items, build) {
  const kept = new Map([...parent.children].map((child) => [fingerprints.get(child), child]));
  const wanted = items.map((item) => {
    const key = fingerprint(item);
    const element = kept.get(key) ?? build(item);
    kept.delete(key);
    fingerprints.set(element, key);
    return element;
  });
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  const staying = new Set(wanted);
  for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
  wanted.forEach((element, index) => {
    if (parent.children[index] !== element) parent.insertBefore(element, parent.children[index] ?? null);
  });
  if (focused?.dataset.id && !focused.isConnected) {
    wanted.find((element) => element.dataset.id === focused.dataset.id)?.focus({ preventScroll: true });
  }
}

/** Marks the child with this id. Of a long list, only that one is a stop for the Tab key. */
export function markCurrent(parent, id) {
  const children = [...parent.children];
  const current = children.find((child) => child.dataset.id === id);
  for (const child of children) {
    child.setAttribute("aria-current", child === current);
    child.tabIndex = child === (current ?? children[0]) ? 0 : -1;
  }
  return current;
}

/** Unlike scrollIntoView, this leaves the page where it is. */
export function reveal(element) {
  const pane = element.closest(".scrolls");
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - Math.max(0, outer.height - inner.height) / 2;
  }
}

/** Up and down move the focus within a list. */
export function arrowKeys(parent) {
  parent.addEventListener("keydown", (event) => {
    const side = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
    if (!side) return;
    event.preventDefault();
    event.target[side]?.focus();
  });
}
