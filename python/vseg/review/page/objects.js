// The list of objects, and the edits of a whole object.

import { post } from "./api.js";
import { byId, html } from "./dom.js";
import { seek } from "./player.js";
import { clip, colourOf, selectedObject, state, titleOf, update, watch } from "./state.js";
import { enqueue, selectNew, send } from "./sync.js";

/** Select an object or, while merging, join it to the selected one. Null selects none. */
export function pick(id) {
  if (state.merging && id !== null && id !== state.selected) {
    send(`objects/${state.selected}/merge`, { other: id });
  } else if (!state.merging) {
    update({ selected: id });
  }
  update({ merging: false });
}

export function pickNext(step) {
  const ids = state.objects.map(({ id }) => id);
  const place = ids.indexOf(state.selected);
  const next = place < 0 && step < 0 ? -1 : (place + step) % ids.length;
  update({ selected: ids.at(next) ?? null, merging: false });
}

export function split() {
  const { selected, frame } = state;
  enqueue(async () => selectNew(await post(`objects/${selected}/split`, { frame })));
}

export const remove = () => send(`objects/${state.selected}/delete`, { first: clip.first });
export const end = () => send(`objects/${state.selected}/delete`, { first: state.frame });

let visitedDoubt = null;

/** The doubts are visited from the worst to the least. */
export function nextDoubt(step) {
  const place = state.doubts.findIndex((doubt) => `${doubt}` === `${visitedDoubt}`);
  visitedDoubt = state.doubts.at(place < 0 ? 0 : (place + step) % state.doubts.length);
  const [selected, frame] = visitedDoubt;
  update({ selected, merging: false });
  seek(frame);
}

export const swatch = ({ id }) => html("i", { class: "swatch", style: colourOf(id) });

function row(object) {
  const { id, spans } = object;
  const on = { click: () => pick(id), dblclick: () => spans.length && seek(spans[0][0]) };
  const life = spans.length ? `${spans[0][0]}–${spans.at(-1)[1]}` : "no frames";
  const title = html("span", { class: "clipped" }, titleOf(object));
  const frames = html("span", { class: "faint" }, life);
  return html("li", {}, html("button", { "data-id": id, on }, swatch(object), title, frames));
}

const name = byId("name");
let named = null; // The object whose name is being typed: a click may select another meanwhile.

function drawSelection() {
  for (const button of byId("objects").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", Number(button.dataset.id) === state.selected);
  }
  const object = selectedObject();
  byId("selection").hidden = !object;
  byId("selection-title").textContent = `Object ${state.selected}`;
  if (document.activeElement !== name) name.value = object?.name ?? "";
}

name.addEventListener("focus", () => (named = state.selected));
name.addEventListener("change", () => send(`objects/${named}/rename`, { name: name.value }));
name.addEventListener("blur", () => named !== state.selected && drawSelection());
watch(["objects"], () => {
  byId("objects").replaceChildren(...state.objects.map(row));
  byId("object-count").textContent = state.objects.length || "";
  byId("no-objects").hidden = state.objects.length > 0;
});
watch(["objects", "selected"], drawSelection);
watch(["selected"], () =>
  byId("objects").querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" }),
);
