// Lines and zones, and the `vseg measure` command for them.

import { post } from "./api.js";
import { byId, html, icon, notify, svg } from "./dom.js";
import { pixelAt, tag } from "./stage.js";
import { state, watch } from "./state.js";
import { enqueue } from "./sync.js";

const kindOf = (points) => (points.length === 2 ? "line" : "zone");

/** `change` gets the shapes as they are once the edits before it are done. */
const changeShapes = (change) => enqueue(() => post("shapes", change(state.status.shapes)));

export function addShape(corners) {
  const points = corners.map(pixelAt);
  changeShapes((shapes) => {
    let number = 1;
    while (shapes.some(({ name }) => name === `${kindOf(points)}${number}`)) number++;
    return [...shapes, { name: `${kindOf(points)}${number}`, points }];
  });
}

export async function copyCommand() {
  await navigator.clipboard.writeText(state.status.measure);
  notify(`Copied: ${state.status.measure}`);
}

function row({ name, points }, place) {
  async function rename({ target }) {
    await changeShapes((shapes) => shapes.with(place, { name: target.value, points }));
    target.value = name; // If it was accepted, this row has been replaced.
  }
  const remove = () => changeShapes((shapes) => shapes.toSpliced(place, 1));
  return html(
    "li",
    {},
    icon(kindOf(points)),
    html("input", { value: name, "aria-label": "Name", on: { change: rename } }),
    html("button", { class: "bare", "aria-label": "Remove", on: { click: remove } }, icon("close")),
  );
}

const figure = ({ points }) => svg(points.length === 2 ? "polyline" : "polygon", { points });
const label = ({ name, points }) => tag(name, points.toSorted((a, b) => a[1] - b[1])[0]);
let drawn;

watch(["status"], () => {
  const { shapes, ground } = state.status;
  byId("copy").hidden = !shapes.length && !ground.length;
  if (JSON.stringify(shapes) === drawn) return;
  drawn = JSON.stringify(shapes);
  byId("shapes").replaceChildren(...shapes.map(figure));
  byId("shape-tags").replaceChildren(...shapes.map(label));
  byId("shape-list").replaceChildren(...shapes.map(row));
  byId("no-shapes").hidden = shapes.length > 0;
});
