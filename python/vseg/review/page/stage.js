// The picture with its masks, and zooming and panning it.

import { byId, clamp, drag, html, percent, svg } from "./dom.js";
import { clip, colourOf, state, watch } from "./state.js";

const MARGIN = 16; // Screen pixels around a fitted picture.
const MOST_SCALE = 32;
const PIXELATED_SCALE = 3;
const WHEEL_RATE = 0.002; // Log of the zoom for each pixel of scrolling.

export const stage = byId("stage");
const scene = byId("scene");
const canvas = Object.assign(byId("picture"), { width: clip.width, height: clip.height });
const view = { scale: 1, left: 0, top: 0, fitted: true };

function place(values) {
  const { scale, left, top } = Object.assign(view, values);
  const [width, height] = [clip.width * scale, clip.height * scale];
  for (const [name, value] of Object.entries({ left, top, width, height })) {
    scene.style[name] = `${value}px`;
  }
  scene.classList.toggle("magnified", scale >= PIXELATED_SCALE);
  byId("zoom").textContent = `${Math.round(100 * scale)}%`;
}

const fittingScale = () =>
  Math.min(
    (stage.clientWidth - 2 * MARGIN) / clip.width,
    (stage.clientHeight - 2 * MARGIN) / clip.height,
  );

export function fit() {
  const scale = fittingScale();
  const left = (stage.clientWidth - clip.width * scale) / 2;
  place({ scale, left, top: (stage.clientHeight - clip.height * scale) / 2, fitted: true });
}

/** The point x, y of the stage stays where it is. */
export function zoom(factor, x = stage.clientWidth / 2, y = stage.clientHeight / 2) {
  const scale = clamp(view.scale * factor, fittingScale() / 2, MOST_SCALE);
  const growth = scale / view.scale;
  const [left, top] = [x - (x - view.left) * growth, y - (y - view.top) * growth];
  place({ scale, left, top, fitted: false });
}

export function pan(start) {
  const [x, y] = [view.left - start.clientX, view.top - start.clientY];
  drag(start, (event) => place({ left: x + event.clientX, top: y + event.clientY, fitted: false }));
}

/** Where a pointer is, in pixels from the picture's top left corner. */
export function pointOf({ clientX, clientY }) {
  const { left, top } = scene.getBoundingClientRect();
  return [(clientX - left) / view.scale, (clientY - top) / view.scale];
}

/** The nearest point that lies on the picture. */
export const inside = ([x, y]) => [clamp(x, 0, clip.width), clamp(y, 0, clip.height)];

export const pixelAt = ([x, y]) => [
  clamp(Math.floor(x), 0, clip.width - 1),
  clamp(Math.floor(y), 0, clip.height - 1),
];

export const screenDistance = ([x1, y1], [x2, y2]) => Math.hypot(x2 - x1, y2 - y1) * view.scale;

/** A label above a point of the picture. */
export function tag(text, [x, y], style = {}) {
  const position = { left: percent(x / clip.width), top: `max(24px, ${percent(y / clip.height)})` };
  return html("span", { class: "tag clipped", style: { ...style, ...position } }, text);
}

function drawMasks() {
  const objects = state.shown?.objects ?? [];
  const path = ({ id, outline }) => {
    const kind = id === state.selected ? "selected" : "";
    return svg("path", { d: outline, "data-id": id, class: kind, style: colourOf(id) });
  };
  const label = ({ id, name, box: [left, top, width] }) =>
    tag(name ? `${id} ${name}` : `${id}`, [left + width / 2, top], colourOf(id));
  byId("masks").replaceChildren(...objects.map(path));
  byId("tags").replaceChildren(...objects.map(label));
}

byId("drawing").setAttribute("viewBox", `0 0 ${clip.width} ${clip.height}`);
new ResizeObserver(() => view.fitted && fit()).observe(stage);
stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  const { left, top } = stage.getBoundingClientRect();
  zoom(Math.exp(-WHEEL_RATE * event.deltaY), event.clientX - left, event.clientY - top);
});
watch(["shown"], () => {
  if (!state.shown) return;
  canvas.getContext("2d").drawImage(state.shown.picture, 0, 0);
  scene.dataset.frame = state.shown.frame;
});
watch(["shown", "selected"], drawMasks);
watch(["masksVisible"], () => scene.classList.toggle("plain", !state.masksVisible));
