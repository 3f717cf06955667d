// What the pointer does on the picture, with each tool.

import { post } from "./api.js";
import { byId, drag, notify, svg } from "./dom.js";
import { addGroundPoint } from "./ground.js";
import { pick } from "./objects.js";
import { seek } from "./player.js";
import { addShape } from "./shapes.js";
import { inside, pan, pointOf, screenDistance, stage } from "./stage.js";
import { clip, colourOf, state, update, watch } from "./state.js";
import { enqueue, selectNew } from "./sync.js";

const SLIP = 6; // Screen pixels within which two points are meant as one.
const MIDDLE_BUTTON = 1;
const RIGHT_BUTTON = 2;

const sketch = byId("sketch");
const radius = byId("radius");
let draft; // The strokes, clicks or corners so far, and the object that they belong to.

const sketched = (tag, attributes) => sketch.appendChild(svg(tag, attributes));
const isExcluding = (event) => event.button === RIGHT_BUTTON || event.altKey;
const centred = ([x, y]) => [x - 0.5, y - 0.5]; // The server counts from a pixel's middle.
const target = () => ({ id: byId("target").value === "selected" ? state.selected : null });

export function dropDraft() {
  const wasBegun = sketch.childElementCount > 0;
  draft = { owner: null, include: [], exclude: [], corners: [] };
  sketch.replaceChildren();
  return wasBegun;
}

/** Correct `owner`, or add an object and make it the owner if that has no id. */
function mark(owner, marks) {
  const options = { follow: byId("follow").checked, take: byId("take").checked };
  const body = { frame: state.shown.frame, ...options, ...marks };
  return enqueue(async () => {
    if (owner.id !== null) return post(`objects/${owner.id}/correct`, body);
    owner.id = await post("objects", body);
    return selectNew(owner.id);
  });
}

function trace(start, attributes, finish) {
  const points = [pointOf(start)];
  const line = sketched("polyline", { ...attributes, points: [points, points] });
  function extend(event) {
    points.push(pointOf(event));
    line.setAttribute("points", points);
  }
  drag(start, extend, () => finish(points.map(centred), line));
}

/** A drag from one point to another, which `draw` shows and `finish` takes unless it is a slip. */
function span(start, element, draw, finish) {
  const from = inside(pointOf(start));
  async function end(event) {
    const to = inside(pointOf(event));
    if (screenDistance(from, to) > SLIP) await finish(from, to);
    element.remove();
  }
  function move(event) {
    const attributes = Object.entries(draw(from, inside(pointOf(event))));
    for (const [name, value] of attributes) element.setAttribute(name, value);
  }
  drag(start, move, end);
}

function select(event) {
  const id = event.target.dataset.id;
  const from = [event.clientX, event.clientY];
  pan(event);
  const isClick = (end) => Math.hypot(end.clientX - from[0], end.clientY - from[1]) < SLIP;
  drag(event, null, (end) => isClick(end) && pick(id ? Number(id) : null));
}

function box(event) {
  const between = ([x1, y1], [x2, y2]) => ({
    x: Math.min(x1, x2),
    y: Math.min(y1, y2),
    width: Math.abs(x2 - x1),
    height: Math.abs(y2 - y1),
  });
  span(event, sketched("rect"), between, (from, to) => {
    const { x: left, y: top, width, height } = between(from, to);
    return mark(target(), { box: { left, top, width, height } });
  });
}

function extendDraft(kind, side, item) {
  draft[side] = [...draft[side], item];
  draft.owner ??= target();
  const { owner, include, exclude } = draft;
  if (include.length || (kind === "clicks" && owner.id !== null)) {
    mark(owner, { [kind]: { include, exclude } });
  }
}

function strokes(event) {
  const side = isExcluding(event) ? "exclude" : "include";
  trace(event, { class: side }, (points) => extendDraft("strokes", side, points));
}

function clicks(event) {
  const side = isExcluding(event) ? "exclude" : "include";
  const point = pointOf(event);
  if (screenDistance(point, inside(point)) > 0) return;
  sketched("polyline", { class: `${side} dot`, points: [point, point] });
  extendDraft("clicks", side, point.map(Math.floor));
}

function paint(event, erase) {
  const id = state.selected;
  if (erase && id === null) return notify("Select the object to erase from.");
  const colour = erase || id === null ? { "--colour": erase ? "#000" : "#fff" } : colourOf(id);
  const brush = { radius: radius.valueAsNumber, erase };
  const style = { ...colour, "stroke-width": 2 * brush.radius };
  trace(event, { class: "paint", style }, async (points, line) => {
    await mark({ id }, { brush: { ...brush, points } });
    line.remove();
  });
}

function line(event) {
  span(event, sketched("polyline"), (...points) => ({ points }), (...points) => addShape(points));
}

function zone(event) {
  const { corners } = draft;
  const point = pointOf(event);
  const isAt = (corner) => corner && screenDistance(corner, point) < 2 * SLIP;
  if (isAt(corners[0]) || isAt(corners.at(-1))) {
    if (corners.length > 2) finishDraft();
  } else {
    corners.push(point);
    drawCorners(point);
  }
}

function ground(event) {
  const point = pointOf(event);
  if (state.shown.frame !== clip.first) seek(clip.first);
  else if (screenDistance(point, inside(point)) === 0) addGroundPoint(point);
}

function drawCorners(pointer) {
  sketch.replaceChildren(svg("polygon", { points: [...draft.corners, pointer] }));
}

export function finishDraft() {
  if (draft.corners.length > 2) addShape(draft.corners);
  dropDraft();
}

export function resizeBrush(factor) {
  const size = radius.valueAsNumber;
  radius.value = factor > 1 ? Math.ceil(size * factor) : Math.floor(size * factor);
  radius.dispatchEvent(new Event("input"));
}

const OUT = "Right button or Alt: what stays out. Enter: next object.";
export const TOOLS = {
  select: { name: "Select", press: select, hint: "Click an object. Drag to pan, scroll to zoom." },
  box: { name: "Box", press: box, hint: "Drag a tight box around the object." },
  strokes: { name: "Strokes", press: strokes, hint: `Draw along the object. ${OUT}` },
  clicks: { name: "Clicks", press: clicks, hint: `Click the object. ${OUT}` },
  brush: {
    name: "Brush",
    press: (event) => paint(event, isExcluding(event)),
    hint: "Paint the selected object, or a new one. Right button or Alt erases.",
  },
  eraser: {
    name: "Eraser",
    press: (event) => paint(event, true),
    hint: "Erase from the selected object.",
  },
  line: { name: "Line", press: line, hint: "Drag a line whose crossings you want to count." },
  zone: { name: "Zone", press: zone, hint: "Click each corner, then the first again or Enter." },
  ground: {
    name: "Ground points",
    press: ground,
    hint: "In the first frame, click four or more points of the floor. Type the place of each.",
  },
};

stage.addEventListener("contextmenu", (event) => event.preventDefault());
stage.addEventListener("pointerdown", (event) => {
  if (event.button === MIDDLE_BUTTON || event.shiftKey) return pan(event);
  if (!state.shown) return;
  if (state.tool !== "select") update({ playing: false, frame: state.shown.frame });
  TOOLS[state.merging ? "select" : state.tool].press(event);
});
stage.addEventListener("pointermove", (event) => {
  const [x, y] = pointOf(event);
  byId("brush-tip").setAttribute("transform", `translate(${x} ${y})`);
  if (draft.corners.length) drawCorners([x, y]);
});
radius.addEventListener("input", () => byId("brush-tip").setAttribute("r", radius.value));
radius.max = Math.ceil(clip.height / 6);
radius.value = Math.ceil(clip.height / 50);
resizeBrush(1);
byId("target").addEventListener("change", dropDraft);

watch(["tool", "frame"], dropDraft);
watch(["tool"], () => state.tool === "ground" && seek(clip.first));
watch(["selected"], () => {
  if (draft.owner && draft.owner.id !== state.selected) dropDraft();
  byId("target").options[1].disabled = state.selected === null;
  if (state.selected === null) byId("target").value = "new";
});
watch(["tool", "merging"], () => {
  const tool = state.merging ? "select" : state.tool;
  const merge = { name: "Merge", hint: `Click the object that joins object ${state.selected}.` };
  const { name, hint } = state.merging ? merge : TOOLS[tool];
  stage.dataset.tool = tool;
  byId("tool-name").textContent = name;
  byId("hint").textContent = byId("hint").title = hint;
  for (const option of document.querySelectorAll("[data-tools]")) {
    option.hidden = !option.dataset.tools.split(" ").includes(tool);
  }
});
