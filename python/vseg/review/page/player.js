// Fetch frames, and show the one that is wanted.

import { get, request } from "./api.js";
import { byId, clamp, notify } from "./dom.js";
import { clip, state, update, watch } from "./state.js";

const AHEAD = 4; // Frames that are asked for before they are due.
const KEPT = 16; // Frames. A decoded picture is large.

const pictures = new Map();
const masks = new Map();
let loading = false;
let outdated = false;

function cached(cache, frame, load) {
  if (!cache.has(frame)) {
    cache.set(frame, load());
    cache.get(frame).catch(() => cache.delete(frame));
    if (cache.size > KEPT) cache.delete(cache.keys().next().value);
  }
  return cache.get(frame);
}

async function load(frame) {
  const decode = async () =>
    createImageBitmap(await (await request(`frames/${frame}/picture`)).blob());
  const [picture, facts] = await Promise.all([
    cached(pictures, frame, decode),
    cached(masks, frame, () => get(`frames/${frame}/masks`)),
  ]);
  return { frame, picture, ...facts };
}

/** One request at a time, so that scrubbing skips the frames that it has passed meanwhile. */
async function show() {
  outdated = true;
  if (loading) return;
  loading = true;
  try {
    while (outdated) {
      outdated = false;
      update({ shown: await load(state.frame) });
    }
  } catch (error) {
    update({ playing: false });
    notify(error.message, { error: true });
  }
  loading = false;
}

export function reloadMasks() {
  masks.clear();
  return show();
}

export function seek(frame) {
  update({ playing: false, frame: clamp(Math.round(frame), clip.first, clip.last) });
}

let playback = 0;

/** Shows every frame: where they come too slowly, the clip slows down. */
async function play() {
  const turn = ++playback;
  const isOn = () => state.playing && turn === playback;
  if (isOn() && state.frame === clip.last) update({ frame: clip.first });
  let due = performance.now();
  while (isOn() && state.frame < clip.last) {
    const frame = state.frame + 1;
    for (let ahead = frame; ahead <= Math.min(frame + AHEAD, clip.last); ahead++) {
      load(ahead).catch(() => {}); // `show` reports it, when that frame is due.
    }
    await load(frame).catch(() => {});
    due = Math.max(due + 1000 / clip.fps, performance.now());
    await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
    if (isOn()) update({ frame });
  }
  if (isOn()) update({ playing: false });
}

function clock(seconds) {
  const hundredths = Math.round(100 * seconds);
  const rest = ((hundredths % 6000) / 100).toFixed(2);
  return `${Math.floor(hundredths / 6000)}:${rest.padStart(5, "0")}`;
}

byId("last-frame").textContent = `of ${clip.last}`;
byId("frame").addEventListener("change", ({ target }) => {
  seek(Number(target.value));
  target.value = state.frame;
  target.blur();
});
watch(["frame"], show);
watch(["frame"], () => (byId("frame").value = state.frame));
watch(["shown"], () => (byId("time").textContent = clock(state.shown?.time ?? 0)));
watch(["playing"], play);
