// The everyday tools: select or add with a click, re-route with a drag.
import { encloses, nearestBoundary, nearestNested } from "../overlay/picking.js";
import { TOOL_PEN, drawDots, strokePlaces } from "./marks.js";
/** @import { Editor } from "../core.js" */
/** @import { Boundary, Point } from "../overlay/types.js" */
/** @import { Tool } from "../stage.js" */

const GRAB_SCREEN_PX = 7;
// Less than for grabbing, so that a missed ring close beside a line can still be clicked.
const SELECT_SCREEN_PX = 3.5;
const SNAP_SCREEN_PX = 8;

/**
 * The line within reach. Of two that lie together, the selected one.
 * @param {Editor} editor
 * @param {Point} xy
 */
export function lineAt({ store, stage }, xy, reachScreenPx = GRAB_SCREEN_PX) {
  const nearest = nearestNested(store.ringSet.boundaries, xy);
  if (!nearest || nearest.distance > stage.toImagePx(reachScreenPx)) return null;
  const selected = store.selectedBoundary && nearestBoundary([store.selectedBoundary], xy);
  const together = selected && selected.distance < nearest.distance + stage.toImagePx(1.5);
  return together ? selected : nearest;
}

/** @param {Editor} editor @param {string | null} id */
export function hoverLine(editor, id) {
  if (editor.hoveredId !== id) editor.overlay.redraw();
  editor.hoveredId = id;
}

/** The rejected rings that are on show: not accepted since, and still round the pith. */
export function shownCandidates(/** @type {Editor} */ { candidates, showsCandidates, store }) {
  if (!showsCandidates) return [];
  const used = new Set(store.ringSet.boundaries.map(({ id }) => id));
  return candidates.filter(
    ({ id, points_xy: points }) => !used.has(id) && encloses(points, store.ringSet.pith_xy),
  );
}

/** @param {Editor} editor @param {Point} xy */
function candidateAt(editor, xy) {
  const nearest = nearestBoundary(shownCandidates(editor), xy);
  const line = lineAt(editor, xy);
  const near = nearest && nearest.distance <= editor.stage.toImagePx(5);
  return near && (!line || nearest.distance < line.distance) ? nearest.boundary : null;
}

/** @param {Editor} editor @param {Boundary} candidate */
function accept({ gestures }, candidate) {
  void gestures.add({
    tool: "fit-ring",
    places: candidate.points_xy,
    body: { boundary: candidate },
  });
}

/** @param {Editor} editor @param {MouseEvent} event With Alt, the very place counts. */
function reachPx({ stage }, event) {
  return event.altKey ? 0 : stage.toImagePx(SNAP_SCREEN_PX);
}

/** @param {Editor} editor @param {Point} xy @param {number} reach In the image's pixels. */
export function addRingAt({ gestures }, xy, reach) {
  return gestures.add({ tool: "add-ring", places: [xy], body: { click_xy: xy, reach_px: reach } });
}

/** @param {Editor} editor @returns {Pick<Tool, "press">} */
function rerouting(editor) {
  return {
    press(from) {
      const target = lineAt(editor, from)?.boundary.id;
      if (!target) return null;
      let to = from;
      return {
        move(xy) {
          editor.store.select(target);
          to = xy;
        },
        draw(context, view) {
          strokePlaces(context, view, [from, to], { ...TOOL_PEN, dash: [4, 3] });
          drawDots(context, view, [to]);
        },
        end(xy, event) {
          const body = { to_xy: xy, reach_px: reachPx(editor, event) };
          void editor.gestures.add({ tool: "reroute", target, places: [xy], body });
        },
      };
    },
  };
}

/** @param {Editor} editor @param {string} elsewhere The cursor away from lines. */
function hovering(editor, elsewhere) {
  return (/** @type {Point} */ xy) => {
    const candidate = candidateAt(editor, xy);
    const line = lineAt(editor, xy);
    hoverLine(editor, candidate?.id ?? line?.boundary.id ?? null);
    if (candidate) return "copy";
    return lineAt(editor, xy, SELECT_SCREEN_PX) ? "pointer" : elsewhere;
  };
}

/** @param {Editor} editor @returns {Tool} */
export function correctTool(editor) {
  return {
    id: "correct",
    label: "Correct",
    key: "A",
    icon: "M3 20a17 17 0 0 1 17-17M10 21a11 11 0 0 1 1.5-5.5M17.5 12v8M13.5 16h8",
    hint: () =>
      "Click a missed boundary to add its ring. Drag a line to where it belongs. " +
      "Point at a line and press Delete to remove it.",
    ...rerouting(editor),
    hover: hovering(editor, "crosshair"),
    click(xy, event) {
      const candidate = event.shiftKey ? null : candidateAt(editor, xy);
      const line = event.shiftKey ? null : lineAt(editor, xy, SELECT_SCREEN_PX);
      if (candidate) accept(editor, candidate);
      else if (line) editor.store.select(line.boundary.id);
      else void addRingAt(editor, xy, reachPx(editor, event));
    },
  };
}

/** @param {Editor} editor @returns {Tool} */
export function selectTool(editor) {
  return {
    id: "select",
    label: "Select",
    key: "V",
    icon: "M6 3.5v15l4.2-3.8 2.6 5.8 2.6-1.2-2.6-5.6 5.7-.4z",
    hint: () => "Click a ring or a defect to select it. Drag to move the picture.",
    hover(xy) {
      hoverLine(editor, lineAt(editor, xy)?.boundary.id ?? null);
      return "default";
    },
    click(xy) {
      const { store, overlay } = editor;
      const defect = store.tracing.defects.findLast((each) => encloses(each.points_xy, xy));
      store.select(defect?.id ?? lineAt(editor, xy)?.boundary.id ?? overlay.boundaryIdAt(xy));
    },
  };
}
