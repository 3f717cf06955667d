// Ground points: pixels of the first frame, and their places on the floor.

import { post } from "./api.js";
import { byId, html, icon, svg } from "./dom.js";
import { pixelAt, tag } from "./stage.js";
import { state, watch } from "./state.js";
import { enqueue } from "./sync.js";

/** `change` gets the points as they are once the edits before it are done. */
const changeGround = (change) => enqueue(() => post("ground", change(state.status.ground)));

export function addGroundPoint(point) {
  const [x, y] = pixelAt(point);
  changeGround((points) => [...points, { x, y }]);
}

function row(point, place) {
  function field(key) {
    function change({ target }) {
      const value = target.value === "" ? null : target.valueAsNumber;
      changeGround((points) => points.with(place, { ...points[place], [key]: value }));
    }
    const name = key.toUpperCase();
    const labels = { placeholder: name, "aria-label": `${name} of ground point ${place + 1}` };
    const number = { type: "number", step: "any", value: point[key] ?? "" };
    return html("input", { ...number, ...labels, on: { change } });
  }
  const remove = () => changeGround((points) => points.toSpliced(place, 1));
  return html(
    "li",
    {},
    html("span", {}, `${place + 1}`),
    field("u"),
    field("v"),
    html("button", { class: "bare", "aria-label": "Remove", on: { click: remove } }, icon("close")),
  );
}

const dot = ({ x, y }) => svg("path", { d: `M${x + 0.5} ${y + 0.5}h0` });
const label = ({ x, y }, place) => tag(`${place + 1}`, [x, y]);
let drawn;

watch(["status"], () => {
  const { ground, fit } = state.status;
  byId("ground-title").hidden = byId("ground-fit").hidden = !ground.length;
  byId("ground-fit").textContent = fit.message;
  byId("ground-fit").classList.toggle("refused", fit.refused);
  // New rows would take the focus from one who types, so a place alone redraws nothing.
  const pixels = JSON.stringify(ground, ["x", "y"]);
  if (pixels === drawn) return;
  drawn = pixels;
  byId("ground").replaceChildren(...ground.map(dot));
  byId("ground-tags").replaceChildren(...ground.map(label));
  byId("ground-list").replaceChildren(...ground.map(row));
});
