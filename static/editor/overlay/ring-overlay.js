// Draws a ring set on a canvas over an OpenSeadragon viewer, and keeps the two in step.
import { nearestNested, positionAround } from "./picking.js";
import { PENS, strokeBoundaries, strokeCross } from "./strokes.js";
/** @import { Point, RingSet, View } from "./types.js" */

/** @typedef {(context: CanvasRenderingContext2D, view: View) => void} Layer Draws in CSS pixels. */

export class RingOverlay {
  /** @type {RingSet | null} */
  #ringSet = null;
  /** @type {string | null} */
  #selectedId = null;
  /** @type {{ draw: Layer, below: boolean }[]} */
  #layers = [];
  #hidden = false;
  #pendingFrame = 0;
  #viewer;
  #imageWidthPx;

  /**
   * @param {import("openseadragon").Viewer} viewer Shows one image, neither rotated nor flipped.
   * @param {number} imageWidthPx
   */
  constructor(viewer, imageWidthPx) {
    this.#viewer = viewer;
    this.#imageWidthPx = imageWidthPx;
    this.canvas = document.createElement("canvas");
    this.canvas.className = "ring-overlay";
    Object.assign(this.canvas.style, {
      position: "absolute",
      inset: "0",
      width: "100%",
      height: "100%",
      pointerEvents: "none",
    });
    viewer.canvas.append(this.canvas);
    // Within the viewer's own frame, so that lines never trail the photo.
    viewer.addHandler("viewport-change", () => this.draw());
    viewer.addHandler("open", () => this.redraw());
    viewer.addHandler("resize", () => this.redraw());
  }

  /** @param {RingSet | null} ringSet */
  show(ringSet) {
    this.#ringSet = ringSet;
    this.redraw();
  }

  /** @param {string | null} boundaryId */
  select(boundaryId) {
    this.#selectedId = boundaryId;
    this.redraw();
  }

  /** @param {boolean} hidden Whether to hide the lines and the layers above them. */
  hide(hidden) {
    this.#hidden = hidden;
    this.redraw();
  }

  /**
   * @param {Layer} draw
   * @param {{ below?: boolean }} [options] A layer below the lines stays while they are hidden.
   * @returns {() => void} Removes the layer.
   */
  addLayer(draw, { below = false } = {}) {
    this.#layers.push({ draw, below });
    this.redraw();
    return () => {
      this.#layers = this.#layers.filter((layer) => layer.draw !== draw);
      this.redraw();
    };
  }

  /** @returns {View} */
  get view() {
    const { viewport } = this.#viewer;
    const bounds = viewport.getBounds(true);
    const { x: width, y: height } = viewport.getContainerSize();
    const perUnit = width / bounds.width;
    const scale = perUnit / this.#imageWidthPx;
    // OpenSeadragon counts from the first pixel's corner, and rings from its centre.
    const offsetX = scale / 2 - bounds.x * perUnit;
    const offsetY = scale / 2 - bounds.y * perUnit;
    return { scale, offsetX, offsetY, width, height };
  }

  /**
   * @param {{ x: number, y: number }} position In the viewer's element, as its events give it.
   * @returns {Point}
   */
  toImage({ x, y }) {
    const { scale, offsetX, offsetY } = this.view;
    return [(x - offsetX) / scale, (y - offsetY) / scale];
  }

  /**
   * The id of the boundary within reach of a place, else of the one that ends the ring there.
   * @param {Point} xy
   */
  boundaryIdAt(xy, reachScreenPx = 6) {
    const boundaries = this.#ringSet?.boundaries ?? [];
    const nearest = nearestNested(boundaries, xy);
    if (nearest && nearest.distance * this.view.scale <= reachScreenPx) return nearest.boundary.id;
    const outward = boundaries.slice(positionAround(boundaries, xy));
    return outward.find(({ kind }) => kind === "year_end" || kind === "pith")?.id ?? null;
  }

  /** Draw once, at the next frame. */
  redraw() {
    this.#pendingFrame ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.#pendingFrame);
    this.#pendingFrame = 0;
    const view = this.view;
    const context = clearCanvas(this.canvas, view);
    if (!this.#viewer.isOpen()) return;
    this.#drawLayers(context, view, true);
    if (this.#hidden) return;
    if (this.#ringSet) {
      const { boundaries, pith_xy: pith } = this.#ringSet;
      strokeBoundaries(context, view, boundaries);
      const selected = boundaries.filter(({ id }) => id === this.#selectedId);
      strokeBoundaries(context, view, selected, PENS.selected);
      strokeCross(context, ...toScreen(view, pith));
    }
    this.#drawLayers(context, view, false);
  }

  /** @param {CanvasRenderingContext2D} context @param {View} view @param {boolean} below */
  #drawLayers(context, view, below) {
    for (const layer of this.#layers) {
      if (layer.below !== below) continue;
      context.save();
      layer.draw(context, view);
      context.restore();
    }
  }
}

/** @param {View} view @param {Point} xy @returns {Point} */
export function toScreen({ scale, offsetX, offsetY }, [x, y]) {
  return [x * scale + offsetX, y * scale + offsetY];
}

/**
 * Give a canvas the screen's resolution, empty it, and return its context in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {{ width: number, height: number }} size
 */
export function clearCanvas(canvas, { width, height }) {
  const ratio = window.devicePixelRatio;
  const [columns, rows] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== columns || canvas.height !== rows) {
    Object.assign(canvas, { width: columns, height: rows });
  }
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}
