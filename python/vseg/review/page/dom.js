// Making elements. Text is only ever set as text, never parsed as markup.

export const byId = (id) => document.getElementById(id);

function filled(element, { style = {}, on = {}, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  for (const [name, listener] of Object.entries(on)) element.addEventListener(name, listener);
  element.append(...children);
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const icon = (name) =>
  svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `icons.svg#${name}` }));

export const percent = (share) => `${100 * share}%`;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Call `move` until the pointer that went down in `event` is lifted, and then `end`. */
export function drag(event, move, end = () => {}) {
  const element = event.currentTarget;
  const listening = new AbortController();
  const { signal } = listening;
  element.setPointerCapture(event.pointerId);
  element.addEventListener("pointermove", move, { signal });
  element.addEventListener("pointerup", end, { signal });
  element.addEventListener("lostpointercapture", () => listening.abort(), { signal });
}

const NOTICE_TIME = 8000; // Milliseconds.
let noticeTimer;

export function notify(text, { error = false } = {}) {
  const notice = Object.assign(byId("notice"), { textContent: text, hidden: false });
  notice.classList.toggle("error", error);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), NOTICE_TIME);
}
