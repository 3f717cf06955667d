// What the page knows. Each part draws itself from it, and none calls another to redraw.

import { get } from "./api.js";

export const clip = await get("clip");
export const frameCount = clip.last - clip.first + 1;

export const state = {
  frame: clip.first, // The frame that is wanted.
  shown: null, // The frame that has arrived: {frame, picture, time, objects}.
  playing: false,
  status: await get("status"),
  objects: [],
  doubts: [],
  selected: null,
  merging: false, // Whether the next object that is picked joins the selected one.
  tool: "select",
  masksVisible: true,
  saving: 0, // Edits that the server has not confirmed.
  online: true,
};

const watchers = [];

/** Call `draw` now, and whenever one of `keys` changes. */
export function watch(keys, draw) {
  watchers.push({ keys, draw });
  draw();
}

export function update(values) {
  const changed = Object.keys(values).filter((key) => state[key] !== values[key]);
  Object.assign(state, values);
  for (const { keys, draw } of watchers) {
    if (keys.some((key) => changed.includes(key))) draw();
  }
}

export const selectedObject = () => state.objects.find(({ id }) => id === state.selected);
export const titleOf = ({ id, name }) => (name ? `${id} ${name}` : `Object ${id}`);
export const colourOf = (id) => ({ "--colour": clip.colours[(id - 1) % clip.colours.length] });
