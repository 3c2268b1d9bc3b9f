// The list of keys, made from the commands so that it cannot fall behind them.
import { element, find } from "../../js/dom.js";
/** @import { Commands } from "../commands.js" */

/** @param {string} key */
function keyCap(key) {
  const arrows = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };
  const shown = key.replace(
    /Arrow\w+/,
    (name) => arrows[/** @type {keyof typeof arrows} */ (name)],
  );
  return element("kbd", {}, /Mac/.test(navigator.userAgent) ? shown.replace("Ctrl", "⌘") : shown);
}

/** @param {Commands} commands */
export function addHelp(commands) {
  function show() {
    const all = [...commands.all.values()];
    const groups = new Set([
      "Tools",
      "Disc",
      "Rings",
      "Versions",
      "View",
      ...all.map(({ group }) => group),
    ]);
    const sections = [...groups].map((group) => {
      const lines = all
        .filter((command) => command.group === group)
        .map(({ label, keys }) =>
          element("div", {}, element("dt", {}, label), element("dd", {}, ...keys.map(keyCap))),
        );
      return element("section", {}, element("h3", {}, group), element("dl", {}, ...lines));
    });
    find("#keys").replaceChildren(...sections);
    find("#help", HTMLDialogElement).showModal();
  }
  commands.add({
    id: "help",
    group: "Disc",
    label: "Keys and gestures",
    keys: ["?", "F1"],
    run: show,
  });
}
