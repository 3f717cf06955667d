// The dialog that starts an export or a render, and the news of its end.

import { byId, html, notify } from "./dom.js";
import { clip, state, watch } from "./state.js";
import { send } from "./sync.js";

const DESCRIPTIONS = {
  binary: "White on black, a PNG a frame",
  davis: "Indexed PNGs that keep the ids",
  colmap: "Masks that hide the objects",
  rgba: "Cut-outs as PNGs with alpha",
  frames: "The input's frames as PNGs",
  coco: "Masks and boxes in one JSON",
  mot: "Boxes with ids, as text",
  dlc: "Centres and axes, as DeepLabCut's CSV",
  yolo: "Polygons for training",
  prores: "Cut-outs as ProRes 4444",
  blur: "The objects blurred",
  pixelate: "The objects in blocks",
  remove: "The objects painted out",
  background: "The objects on green",
  matte: "Soft white on black",
  trails: "The path of each object",
  plate: "The empty scene, as an image",
};

const dialog = byId("export-dialog");
const form = dialog.querySelector("form");
const onlySelected = byId("only-selected");

const choice = (name) =>
  html(
    "label",
    {},
    html("input", { type: "radio", name: "output", value: name }),
    name,
    html("span", { class: "faint" }, DESCRIPTIONS[name] ?? ""),
  );

export function chooseOutput() {
  onlySelected.disabled = state.selected === null;
  onlySelected.checked &&= !onlySelected.disabled;
  dialog.showModal();
}

byId("formats").append(...clip.formats.map(choice));
byId("effects").append(...clip.effects.map(choice));
form.elements.output.value = clip.formats[0];
form.addEventListener("submit", ({ submitter }) => {
  if (submitter.value !== "start") return;
  send("output", {
    name: form.elements.output.value,
    ids: onlySelected.checked ? [state.selected] : null,
  });
});

let known = state.status.output;

watch(["status"], () => {
  const { output } = state.status;
  if (output?.serial === known?.serial && output?.state === known?.state) return;
  known = output;
  if (output.state === "written") notify(`Wrote ${output.path}\n${output.message}`);
  if (output.state === "failed") notify(output.message, { error: true });
});
