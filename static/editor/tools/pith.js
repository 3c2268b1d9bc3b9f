// Placing the pith.
import { toScreen } from "../overlay/ring-overlay.js";
import { strokeCross } from "../overlay/strokes.js";
import { Refusal, movePith } from "../state/edits.js";
import { distance } from "./marks.js";
/** @import { Editor } from "../core.js" */
/** @import { Point } from "../overlay/types.js" */
/** @import { Tool } from "../stage.js" */

/** @param {Editor} editor @returns {Tool} */
export function pithTool(editor) {
  const { store, stage } = editor;
  /** @param {Point} xy */
  const onPith = (xy) => distance(xy, store.ringSet.pith_xy) < stage.toImagePx(14);

  /** @param {Point} xy */
  function place(xy) {
    const before = store.ringSet.boundaries.length;
    const moved = movePith(store.tracing, xy);
    const lost = before - moved.ring_set.boundaries.length;
    const { width_px: width, height_px: height } = stage.image;
    if (lost && (xy[0] < 0 || xy[1] < 0 || xy[0] > width || xy[1] > height)) {
      throw new Refusal("That place is outside the photo.");
    }
    store.apply("move pith", moved);
    editor.prepare();
    const removed = lost === 1 ? "One line" : `${lost} lines`;
    const text = lost
      ? `${removed} did not go round the new pith, and had to be removed. Undo restores everything.`
      : "The pith has moved.";
    editor.notify("detect", text, {
      actions: [{ label: "Detect again from here", run: () => editor.commands.run("detect") }],
    });
  }

  return {
    id: "pith",
    label: "Pith",
    key: "P",
    icon: "M12 2v6M12 16v6M2 12h6M16 12h6M12 5.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13",
    magnifies: true,
    hint: () => "Press Enter to accept the pith, or click or drag it to the right place.",
    hover: (xy) => (onPith(xy) ? "move" : "crosshair"),
    confirm: () => editor.useTool("correct"),
    click: place,
    press(from) {
      if (!onPith(from)) return null;
      let to = from;
      return {
        move: (xy) => (to = xy),
        draw: (context, view) => strokeCross(context, ...toScreen(view, to), "#ffe600"),
        end: place,
      };
    },
  };
}
