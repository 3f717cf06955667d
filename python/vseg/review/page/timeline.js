// A ruler, and a lane for each object with its life, its anchors and its doubts.

import { byId, clamp, drag, html, percent, svg } from "./dom.js";
import { pick, swatch } from "./objects.js";
import { seek } from "./player.js";
import { clip, colourOf, frameCount, state, titleOf, watch } from "./state.js";

const TICK_SPACING = 70; // Screen pixels, at least.
const FEWEST_FRAMES = 50; // In view, when the timeline is stretched most.
const WHEEL_RATE = 0.004; // Log of the stretch for each pixel of scrolling.

const timeline = byId("timeline");
const ticks = byId("ticks");
let stretch = 1;

const placeOf = (frame) => (frame - clip.first + 0.5) / frameCount;
const at = (frame) => ({ left: percent(placeOf(frame)) });

function shareAt({ clientX }) {
  const { left, width } = ticks.getBoundingClientRect();
  return (clientX - left) / width;
}

function bars(kind, spans, top, bottom) {
  const d = spans.map(([first, last]) => `M${first} ${top}H${last + 1}V${bottom}H${first}Z`);
  return svg("path", { class: kind, d: d.join("") });
}

function lane(object) {
  const view = { viewBox: `${clip.first} 0 ${frameCount} 24`, preserveAspectRatio: "none" };
  const life = bars("life", object.spans, 6, 16);
  const doubted = bars("doubted", object.doubted, 18.5, 20.5);
  const anchors = object.anchors.map((frame) => html("i", { class: "anchor", style: at(frame) }));
  const track = html("div", { class: "track" }, svg("svg", view, life, doubted), ...anchors);
  const title = html("span", { class: "clipped" }, titleOf(object));
  const name = html("span", { class: "lane-name" }, swatch(object), title);
  const { id } = object;
  return html("div", { class: "lane", "data-id": id, style: colourOf(id) }, name, track);
}

function drawTicks() {
  const least = Math.max(1, (TICK_SPACING * frameCount) / Math.max(ticks.clientWidth, 1));
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= least);
  const labels = [];
  for (let frame = Math.ceil(clip.first / step) * step; frame <= clip.last; frame += step) {
    labels.push(html("span", { style: at(frame) }, `${frame}`));
  }
  ticks.replaceChildren(...labels);
}

timeline.addEventListener("pointerdown", (event) => {
  const id = event.target.closest("[data-id]")?.dataset.id;
  if (id) pick(Number(id));
  if (!event.target.closest(".track")) return;
  const scrub = (each) => seek(clip.first + shareAt(each) * frameCount - 0.5);
  scrub(event);
  drag(event, scrub);
});
timeline.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const share = shareAt(event);
  const most = Math.max(1, frameCount / FEWEST_FRAMES);
  stretch = clamp(stretch * Math.exp(-WHEEL_RATE * event.deltaY), 1, most);
  timeline.style.setProperty("--stretch", stretch);
  timeline.scrollLeft += (share - shareAt(event)) * ticks.clientWidth;
});
new ResizeObserver(drawTicks).observe(ticks);

watch(["objects"], () => byId("lanes").replaceChildren(...state.objects.map(lane)));
watch(["objects", "selected"], () => {
  for (const each of byId("lanes").children) {
    each.classList.toggle("selected", Number(each.dataset.id) === state.selected);
  }
});
watch(["selected"], () =>
  timeline.querySelector(".selected .lane-name")?.scrollIntoView({ block: "nearest" }),
);
watch(["frame"], () => {
  timeline.style.setProperty("--place", placeOf(state.frame));
  if (stretch > 1) byId("playhead").scrollIntoView({ block: "nearest", inline: "nearest" });
});
