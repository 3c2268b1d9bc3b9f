// Tools that take the hand's word and ignore the image.
import { nearestArc, nearestNested } from "../overlay/picking.js";
import { toScreen } from "../overlay/ring-overlay.js";
import { Refusal } from "../state/edits.js";
import { OUTLINE } from "../state/gestures.js";
import { newId } from "../state/ids.js";
import { hoverLine, lineAt } from "./correct.js";
import { distance, drawDots, strokePlaces } from "./marks.js";
import { closedShape, isLoop, strokeFrom } from "./sketching.js";
/** @import { Editor } from "../core.js" */
/** @import { Point } from "../overlay/types.js" */
/** @import { Tool } from "../stage.js" */
/** @import { Defect } from "../state/types.js" */

const HANDLE_GAP_SCREEN_PX = 36;
const SHAPE_HINT = "Click points and press Enter, or draw all the way round. Hold Space to move.";

/** @param {Editor} editor @returns {Tool} */
export function freehandTool(editor) {
  const { store, gestures } = editor;
  return {
    id: "freehand",
    label: "Redraw",
    key: "F",
    icon: "M3 20c3-1 4-4 7-3s5 2 8 1M10 13l1-4 7-6 3 3-7 6z",
    hint: () => "Start on a line, draw the stretch as it should be, and end on the line again.",
    hover(xy) {
      hoverLine(editor, lineAt(editor, xy, 20)?.boundary.id ?? null);
      return "crosshair";
    },
    click: (xy) => store.select(editor.overlay.boundaryIdAt(xy)),
    press: (from) =>
      strokeFrom(editor, from, (stroke) => {
        const line = lineAt(editor, from, 20) ?? nearestNested(store.ringSet.boundaries, from);
        if (!line) throw new Refusal("There is no ring to redraw yet. Press D to draw one.");
        const body = { stroke_xy: stroke };
        void gestures.add({ tool: "redraw-arc", target: line.boundary.id, places: stroke, body });
      }),
  };
}

/** @param {Editor} editor @returns {Tool} */
export function pointsTool(editor) {
  const { store, stage, gestures } = editor;
  /** The selected line's points, thinned to what can be told apart at this zoom. */
  const handles = () => {
    /** @type {Point[]} */
    const kept = [];
    const gap = stage.toImagePx(HANDLE_GAP_SCREEN_PX);
    for (const xy of store.selectedBoundary?.points_xy ?? []) {
      if (!kept.length || distance(xy, kept[kept.length - 1]) >= gap) kept.push(xy);
    }
    return kept;
  };
  return {
    id: "points",
    label: "Points",
    key: "M",
    icon: "M3 19l4.5-5M11 11l6-3M7 10h4v4H7zM17 5h4v4h-4z",
    hint: () => "Click a line, then drag its points. Zoom in for finer ones.",
    hover(xy) {
      const line = lineAt(editor, xy);
      hoverLine(editor, line?.boundary.id ?? null);
      return line ? "move" : "default";
    },
    click: (xy) => store.select(editor.overlay.boundaryIdAt(xy)),
    draw(context, view) {
      const inView = handles().filter((xy) => {
        const [x, y] = toScreen(view, xy);
        return x > 0 && y > 0 && x < view.width && y < view.height;
      });
      drawDots(context, view, inView, 3.5, "#ffffff");
    },
    press(pressed) {
      const target = lineAt(editor, pressed)?.boundary.id;
      if (!target) return null;
      store.select(target);
      const all = handles();
      const apart = all.map((xy) => distance(xy, pressed));
      const index = apart.indexOf(Math.min(...apart));
      const [before, from, after] = [-1, 0, 1].map(
        (step) => all[(index + step + all.length) % all.length],
      );
      let to = from;
      /** @param {Point} xy */
      const move = (xy) => {
        to = [from[0] + xy[0] - pressed[0], from[1] + xy[1] - pressed[1]];
      };
      return {
        move,
        draw(context, view) {
          strokePlaces(context, view, [before, to, after]);
          drawDots(context, view, [to]);
        },
        end(xy) {
          move(xy);
          const spread = Math.min(distance(from, before), distance(from, after));
          const body = { from_xy: from, to_xy: to, spread_px: spread };
          void gestures.add({ tool: "move-point", target, places: [to], body });
        },
      };
    },
  };
}

/** @param {Editor} editor @returns {Tool} */
export function drawTool(editor) {
  return {
    id: "draw",
    label: "Draw",
    key: "D",
    icon: "M14 4.3a8 8 0 1 1-4 0M10 2.5h4v4h-4z",
    hint: () => `A ring that the image does not show. ${SHAPE_HINT}`,
    ...closedShape(editor, (places) => {
      void editor.gestures.add({ tool: "draw-ring", places, body: { through_xy: places } });
    }),
  };
}

/** @param {Editor} editor @returns {Tool} */
export function outlineTool(editor) {
  const { store, stage, gestures } = editor;
  /** @param {"draw-ring" | "redraw-arc"} tool @param {Point[]} places @param {object} body */
  const change = (tool, places, body) => {
    void gestures.add({ tool, target: OUTLINE, places, body, name: "correct outline" });
    editor.notify("detect", "Detecting again will keep to the corrected outline.", {
      actions: [{ label: "Detect again", run: () => editor.commands.run("detect") }],
    });
  };
  /** @param {Point[]} stroke */
  const mendsOutline = (stroke) => {
    const outline = store.tracing.outline_xy;
    if (!outline || isLoop(stroke)) return false;
    if (nearestArc(outline, stroke[0]).distance > stage.toImagePx(30)) return false;
    change("redraw-arc", stroke, { stroke_xy: stroke });
    return true;
  };
  return {
    id: "outline",
    label: "Outline",
    key: "O",
    icon: "M12 3l4 1.5 3.5 2.5 1.5 4.5-1 4.5-3.5 3.5-4.5 1.5-5-1.5-3-4-1-4.5 2-4.5 3.5-2.5z",
    hint: () =>
      "Start on the outline and redraw a stretch of it, or click points round the disc and press Enter.",
    ...closedShape(
      editor,
      (places) => change("draw-ring", places, { through_xy: places }),
      mendsOutline,
    ),
  };
}

/** @param {Editor} editor @returns {Tool} */
export function defectTool(editor) {
  const { store, commands } = editor;
  /** @type {Defect["kind"]} */
  let kind = "crack";
  /** @type {Defect["kind"][]} */ (["crack", "knot", "rot"]).forEach((each, index) => {
    commands.add({
      id: `defect-${each}`,
      group: "Tools",
      label: `Outline ${each === "rot" ? "rot" : `a ${each}`}`,
      keys: [`${index + 1}`],
      pressed: () => editor.stage.tool?.id === "defect" && kind === each,
      run() {
        kind = each;
        if (editor.stage.tool?.id !== "defect") editor.useTool("defect");
        editor.refresh();
      },
    });
  });
  return {
    id: "defect",
    label: "Defect",
    key: "K",
    icon: "M13 2l-4 7 4 3-4 5 2 5M13 12l5-2M9 9L5 8",
    hint: () => `Outline: ${kind} (1 crack, 2 knot, 3 rot). ${SHAPE_HINT}`,
    enter: () => editor.showPanel("Disc"),
    ...closedShape(editor, (places) => {
      const defect = { id: newId(), kind, points_xy: places };
      const defects = [...store.tracing.defects, defect];
      store.apply(`outline ${kind}`, { ...store.tracing, defects }, defect.id);
    }),
  };
}
