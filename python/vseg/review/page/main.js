// The parts set themselves up as they are imported.

import "./commands.js";
import "./timeline.js";
import { byId } from "./dom.js";
import { clip, frameCount, state, update } from "./state.js";
import { refresh } from "./sync.js";

document.title = `${clip.name} · vseg review`;
byId("run-name").textContent = clip.name;
byId("run-facts").textContent = `${clip.width}×${clip.height} · ${frameCount} frames`;
await refresh();
if (!state.objects.length) update({ tool: "box" });
