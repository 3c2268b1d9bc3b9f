// Levels of detail: the few points of a boundary that are enough at a given zoom.
/** @import { Boundary, Point } from "./types.js" */

export const DOUBTFUL_BELOW = 0.5;
export const SEEN = 0;
export const DOUBTFUL = 1;
export const ESTIMATED = 2;

/** @typedef {{ xy: Float32Array, looks: Uint8Array }} Level `looks` is for the arc that leaves each point. */

/** @param {Boundary} boundary @param {number} index */
export function lookOfArc(boundary, index) {
  if (boundary.estimated[index]) return ESTIMATED;
  return boundary.confidence[index] < DOUBTFUL_BELOW ? DOUBTFUL : SEEN;
}

/** @type {WeakMap<Boundary, Map<number, Level>>} */
const levelsByBoundary = new WeakMap();

/**
 * The boundary simplified to within `toleranceImagePx`, with its first point repeated at the end.
 * @param {Boundary} boundary
 * @param {number} toleranceImagePx
 */
export function levelOf(boundary, toleranceImagePx) {
  const exponent = Math.floor(Math.log2(toleranceImagePx));
  let levels = levelsByBoundary.get(boundary);
  if (!levels) levelsByBoundary.set(boundary, (levels = new Map()));
  let level = levels.get(exponent);
  if (!level) levels.set(exponent, (level = simplify(boundary, 2 ** exponent)));
  return level;
}

/** @type {WeakMap<Boundary, Float32Array>} */
const importanceByBoundary = new WeakMap();

/** @param {Boundary} boundary @param {number} tolerance @returns {Level} */
function simplify(boundary, tolerance) {
  let importance = importanceByBoundary.get(boundary);
  if (!importance) importanceByBoundary.set(boundary, (importance = rankPoints(boundary)));
  const points = boundary.points_xy;
  const kept = [];
  for (let index = 0; index < points.length; index++) {
    if (importance[index] >= tolerance) kept.push(index);
  }
  kept.push(0);
  const xy = new Float32Array(2 * kept.length);
  const looks = new Uint8Array(kept.length);
  kept.forEach((index, position) => {
    xy[2 * position] = points[index][0];
    xy[2 * position + 1] = points[index][1];
    looks[position] = lookOfArc(boundary, index);
  });
  return { xy, looks };
}

/**
 * For each point, the largest tolerance at which Douglas-Peucker keeps it.
 * A point where the arc's look changes is always kept.
 * @param {Boundary} boundary
 */
function rankPoints(boundary) {
  const points = boundary.points_xy;
  const count = points.length;
  const importance = new Float32Array(count);
  /** @type {number[]} */
  const spans = [];
  const third = Math.ceil(count / 3);
  for (let start = 0, index = 1; index <= count; index++) {
    const ends = index === count || index % third === 0;
    if (ends || lookOfArc(boundary, index) !== lookOfArc(boundary, start)) {
      importance[start] = Infinity;
      spans.push(start, index);
      start = index;
    }
  }
  while (spans.length) {
    const end = /** @type {number} */ (spans.pop());
    const start = /** @type {number} */ (spans.pop());
    if (end - start < 2) continue;
    const from = points[start];
    const to = points[end % count];
    let [farthest, farthestSquared] = [start + 1, 0];
    for (let index = start + 1; index < end; index++) {
      const squared = squaredDistanceToSegment(points[index], from, to);
      if (squared > farthestSquared) {
        farthest = index;
        farthestSquared = squared;
      }
    }
    if (farthestSquared === 0) continue;
    const parents = Math.min(importance[start], importance[end % count]);
    importance[farthest] = Math.min(Math.sqrt(farthestSquared), parents);
    spans.push(start, farthest, farthest, end);
  }
  return importance;
}

/** @param {Point} point @param {Point} from @param {Point} to */
export function squaredDistanceToSegment(point, from, to) {
  const alongX = to[0] - from[0];
  const alongY = to[1] - from[1];
  const x = point[0] - from[0];
  const y = point[1] - from[1];
  const reach = (x * alongX + y * alongY) / (alongX * alongX + alongY * alongY || 1);
  const share = reach < 0 ? 0 : reach > 1 ? 1 : reach;
  return (x - share * alongX) ** 2 + (y - share * alongY) ** 2;
}
