// Every command once: its buttons, its keys and its line in the help all come from here.

import { byId, html, icon } from "./dom.js";
import { end, nextDoubt, pickNext, remove, split } from "./objects.js";
import { chooseOutput } from "./outputs.js";
import { seek } from "./player.js";
import { copyCommand } from "./shapes.js";
import { fit, zoom } from "./stage.js";
import { clip, state, update, watch } from "./state.js";
import { isBusy, send } from "./sync.js";
import { TOOLS, dropDraft, finishDraft, resizeBrush } from "./tools.js";

const LEAP = 10; // Frames.
const ZOOM_STEP = 1.4;
const BRUSH_STEP = 1.25;

/** `more` may hold `icon`, and the functions `enabled`, `pressed` and `detail` of the state. */
const command = (title, keys, run, more = {}) => ({ title, keys, run, ...more });
const step = (frames) => () => seek(state.frame + frames);
const selection = { enabled: () => state.selected !== null };
const doubts = { enabled: () => state.doubts.length > 0 };

function tool(name, key, more) {
  const choose = () => update({ tool: name, merging: false });
  return command(TOOLS[name].name, [key], choose, { pressed: () => state.tool === name, ...more });
}

function history(name, title, keys) {
  function run() {
    dropDraft();
    send(name);
  }
  const edit = () => state.status[name];
  return command(title, keys, run, { enabled: () => edit() || state.saving, detail: edit });
}

function back() {
  if (!dropDraft()) update(state.merging ? { merging: false } : { selected: null });
}

const GROUPS = {
  Move: {
    play: command("Play or pause", ["Space"], () => update({ playing: !state.playing })),
    previous: command("Previous frame", ["←"], step(-1)),
    next: command("Next frame", ["→"], step(1)),
    leapBack: command(`${LEAP} frames back`, ["Shift+←"], step(-LEAP)),
    leap: command(`${LEAP} frames on`, ["Shift+→"], step(LEAP)),
    first: command("First frame", ["Home"], () => seek(clip.first)),
    last: command("Last frame", ["End"], () => seek(clip.last)),
    doubt: command("Next doubt, worst first", ["D"], () => nextDoubt(1), doubts),
    doubtBefore: command("Previous doubt", ["Shift+D"], () => nextDoubt(-1), doubts),
  },
  Tools: {
    select: tool("select", "V"),
    box: tool("box", "B"),
    strokes: tool("strokes", "S"),
    clicks: tool("clicks", "C", {
      enabled: () => clip.clicks,
      detail: () => !clip.clicks && "start vseg review with --refine sam2",
    }),
    brush: tool("brush", "P"),
    eraser: tool("eraser", "E"),
    line: tool("line", "L"),
    zone: tool("zone", "Z"),
    ground: tool("ground", "G"),
    thinner: command("Smaller brush", ["["], () => resizeBrush(1 / BRUSH_STEP)),
    thicker: command("Larger brush", ["]"], () => resizeBrush(BRUSH_STEP)),
    finish: command("Finish the strokes, clicks or zone", ["Enter"], finishDraft),
    back: command("Give up, or select nothing", ["Escape"], back),
  },
  Objects: {
    above: command("Previous object", ["↑"], () => pickNext(-1)),
    below: command("Next object", ["↓"], () => pickNext(1)),
    rename: command("Rename", ["N"], () => byId("name").select(), selection),
    merge: command("Merge with another", ["M"], () => update({ merging: !state.merging }), {
      ...selection,
      pressed: () => state.merging,
    }),
    split: command("New id from this frame on", ["X"], split, selection),
    end: command("Delete from this frame on", ["Shift+Delete"], end, selection),
    delete: command("Delete from all frames", ["Delete"], remove, selection),
  },
  Run: {
    undo: history("undo", "Undo", ["Ctrl+Z"]),
    redo: history("redo", "Redo", ["Ctrl+Shift+Z", "Ctrl+Y"]),
    cancel: command("Cancel what is under way", ["Q"], () => send("cancel"), {
      icon: null,
      enabled: isBusy,
    }),
    export: command("Export or render", ["Ctrl+E"], chooseOutput),
    copy: command("Copy the measure command", [], copyCommand),
  },
  View: {
    masks: command("Show the masks", ["H"], () => update({ masksVisible: !state.masksVisible }), {
      icon: "eye",
      pressed: () => state.masksVisible,
    }),
    zoomIn: command("Zoom in", ["+", "="], () => zoom(ZOOM_STEP), { icon: "plus" }),
    zoomOut: command("Zoom out", ["-"], () => zoom(1 / ZOOM_STEP), { icon: "minus" }),
    fit: command("Fit the picture", ["F"], fit, { icon: null }),
    pan: command("Pan", ["Shift+drag", "Middle button"]),
    stretch: command("Stretch the timeline", ["Ctrl+scroll"]),
    help: command("Keyboard and mouse", ["?"], () => byId("help-dialog").showModal()),
  },
};
const COMMANDS = Object.assign({}, ...Object.values(GROUPS));
const KEY_NAMES = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Backspace: "Delete",
};

function keyOf(event) {
  const name = KEY_NAMES[event.key] ?? event.key.replace(/^.$/, (each) => each.toUpperCase());
  if (/^[?+=[\]-]$/.test(name) && !event.metaKey && event.ctrlKey === event.altKey) {
    return name; // Keyboards differ in whether these need Shift or AltGr.
  }
  const held = { Ctrl: event.ctrlKey || event.metaKey, Alt: event.altKey, Shift: event.shiftKey };
  return [...Object.keys(held).filter((key) => held[key]), name].join("+");
}

function onKey(event) {
  if (document.querySelector("dialog[open]")) return;
  const key = keyOf(event);
  if (event.target.matches("input:not([type]), input[type=number]")) {
    if (key === "Enter" || key === "Escape") event.target.blur();
    return;
  }
  if (event.target.matches("button") && /^(Space|Enter)$/.test(key)) return;
  if (event.target.matches("input, select") && /^(Space|[←→↑↓])$/.test(key)) return;
  const chosen = Object.values(COMMANDS).find(({ keys }) => keys.includes(key));
  if (!chosen) return;
  event.preventDefault();
  if (chosen.enabled?.() ?? true) chosen.run();
}

function bind(button) {
  const name = button.dataset.command;
  const { title, keys, run, enabled, pressed, detail, icon: picture = name } = COMMANDS[name];
  if (!button.textContent) {
    button.classList.add("bare");
    button.setAttribute("aria-label", title);
  }
  if (picture) button.prepend(icon(picture));
  button.addEventListener("click", () => run());
  watch(["status", "selected", "merging", "tool", "doubts", "masksVisible", "saving"], () => {
    button.disabled = enabled ? !enabled() : false;
    const text = [title, detail?.()].filter(Boolean).join(": ");
    button.title = keys.length ? `${text} (${keys[0]})` : text;
    if (pressed) button.setAttribute("aria-pressed", pressed());
  });
}

function helpSection([group, commands]) {
  const lines = Object.values(commands)
    .filter(({ keys }) => keys.length)
    .map(({ title, keys }) =>
      html("p", {}, html("span", {}, title), ...keys.map((key) => html("kbd", {}, key))),
    );
  return html("section", {}, html("h3", {}, group), ...lines);
}

/** A control that the mouse has used gives the keys back; one reached by Tab keeps its own. */
function releaseKeys({ target, type, detail }) {
  const wasClicked = type === "click" && detail > 0 && target.closest("button, label");
  const wasChosen = type === "change" && target.matches("select, input:hover");
  if ((wasClicked || wasChosen) && !target.closest("dialog")) document.activeElement.blur();
}

document.querySelectorAll("[data-command]").forEach(bind);
byId("shortcuts").append(...Object.entries(GROUPS).map(helpSection));
addEventListener("keydown", onKey);
addEventListener("click", releaseKeys, { capture: true });
addEventListener("change", releaseKeys);
watch(["playing"], () => {
  const button = document.querySelector("[data-command=play]");
  button.replaceChildren(icon(state.playing ? "pause" : "play"));
});
