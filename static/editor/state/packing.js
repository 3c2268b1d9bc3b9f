// Boundaries as the server packs them for a quick opening.
/** @import { Boundary, Point } from "../overlay/types.js" */

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** @param {Pick<Boundary, "id" | "kind"> & Record<string, string>} packed @returns {Boundary} */
export function unpackBoundary(packed) {
  const thousandths = new DataView(bytesOf(packed.points_xy).buffer);
  const [hundredths, flags] = [atob(packed.confidence), atob(packed.estimated)];
  /** @type {Point[]} */
  const points = [];
  const [confidence, estimated] = [/** @type {number[]} */ ([]), /** @type {boolean[]} */ ([])];
  for (let index = 0; index < flags.length; index++) {
    const x = thousandths.getInt32(8 * index, true);
    const y = thousandths.getInt32(8 * index + 4, true);
    points.push([x / 1000, y / 1000]);
    confidence.push(hundredths.charCodeAt(index) / 100);
    estimated.push(flags.charCodeAt(index) !== 0);
  }
  return { id: packed.id, kind: packed.kind, points_xy: points, confidence, estimated };
}
