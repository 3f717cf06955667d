// Send edits in order, and keep up with the server.

import { get, post } from "./api.js";
import { byId, notify } from "./dom.js";
import { reloadMasks } from "./player.js";
import { frameCount, state, update, watch } from "./state.js";

const BUSY_POLL = 250; // Milliseconds.
const IDLE_POLL = 2000;

let revision = null;
let timer;
let edits = Promise.resolve();
let refreshes = Promise.resolve();

export const isBusy = () => state.status.following || state.status.output?.state === "open";

async function fetchStatus() {
  const status = await get("status");
  if (status.revision !== revision) {
    reloadMasks();
    const { objects, doubts } = await get("timeline");
    const selected = objects.some(({ id }) => id === state.selected) ? state.selected : null;
    update({ objects, doubts, selected, merging: state.merging && selected !== null });
    revision = status.revision;
  }
  if (status.failure && status.failure !== state.status.failure) {
    notify(status.failure, { error: true });
  }
  update({ online: true, status });
}

export function refresh() {
  refreshes = refreshes
    .then(fetchStatus)
    .catch(() => update({ online: false }))
    .then(() => {
      clearTimeout(timer);
      timer = setTimeout(refresh, state.online && isBusy() ? BUSY_POLL : IDLE_POLL);
    });
  return refreshes;
}

/** Run `task`, which posts an edit, after those before it. A refusal is shown, not thrown. */
export function enqueue(task) {
  update({ saving: state.saving + 1 });
  edits = edits
    .then(task)
    .catch((error) => notify(error.message, { error: true }))
    .then(refresh)
    .then(() => update({ saving: state.saving - 1 }));
  return edits;
}

export const send = (path, body) => enqueue(() => post(path, body));

/** Select the id that an edit has returned. */
export async function selectNew(id) {
  await refresh();
  update({ selected: id });
}

function drawWork() {
  const { following, progress, output } = state.status;
  const bar = byId("work-progress");
  byId("work").hidden = !isBusy();
  const isWaiting = following && output?.state === "open";
  byId("work-waiting").textContent = isWaiting ? `Then writing ${output.name}` : "";
  if (following && progress) {
    const way = progress.end > progress.anchor ? "forward" : "backward";
    byId("work-title").textContent = `Following object ${progress.id} ${way}`;
    bar.value = (progress.frame - progress.anchor) / (progress.end - progress.anchor);
  } else {
    byId("work-title").textContent = following ? "Following" : `Writing ${output?.name}`;
    bar.value = following || !output ? 0 : output.done / frameCount;
  }
}

const SAVED = { saved: "All edits saved", saving: "Saving…", offline: "The server has stopped" };

watch(["status"], drawWork);
watch(["saving", "online"], () => {
  const key = !state.online ? "offline" : state.saving ? "saving" : "saved";
  byId("saved").textContent = SAVED[key];
  byId("saved").dataset.state = key;
});
addEventListener("beforeunload", (event) => {
  if (state.saving) event.preventDefault();
});
