// Small marks that tools draw, at places in the image.
import { toScreen } from "../overlay/ring-overlay.js";
import { strokeLine } from "../overlay/strokes.js";
/** @import { Point, View } from "../overlay/types.js" */

export const TOOL_PEN = { colour: "#ffe600", width: 1.5, casing: true };

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Point[]} places
 * @param {import("../overlay/strokes.js").Pen} [pen]
 */
export function strokePlaces(context, view, places, pen = TOOL_PEN) {
  strokeLine(
    context,
    places.flatMap((xy) => toScreen(view, xy)),
    pen,
  );
}

/** @param {CanvasRenderingContext2D} context @param {View} view @param {Point[]} places */
export function drawDots(context, view, places, radius = 3.5, colour = TOOL_PEN.colour) {
  context.setLineDash([]);
  Object.assign(context, { fillStyle: colour, strokeStyle: "#10141a", lineWidth: 1.25 });
  for (const xy of places) {
    context.beginPath();
    context.arc(...toScreen(view, xy), radius, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
}

/** @param {CanvasRenderingContext2D} context @param {View} view @param {Point} xy @param {string} text */
export function drawLabel(context, view, xy, text) {
  const [x, y] = toScreen(view, xy);
  context.font = "600 12px system-ui, sans-serif";
  context.fillStyle = "rgb(10 14 20 / 0.75)";
  context.fillRect(x + 6, y + 6, context.measureText(text).width + 10, 19);
  context.fillStyle = "#ffffff";
  context.fillText(text, x + 11, y + 20);
}

/** @param {Point} one @param {Point} other */
export function distance(one, other) {
  return Math.hypot(one[0] - other[0], one[1] - other[1]);
}

/** @param {Point[]} places */
export function closed(places) {
  return [...places, places[0]];
}
