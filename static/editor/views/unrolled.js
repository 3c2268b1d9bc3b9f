// A strip under the picture in which every ring is straight: outwards to the right, round downwards.
import { find } from "../../js/dom.js";
import { attempt } from "../commands.js";
import { clearCanvas } from "../overlay/ring-overlay.js";
import { PENS, strokeLine } from "../overlay/strokes.js";
import { addRingAt } from "../tools/correct.js";
/** @import { Editor } from "../core.js" */
/** @import { Point } from "../overlay/types.js" */

/**
 * @typedef {object} Strip
 * @property {ImageBitmap} picture
 * @property {string[]} boundary_ids
 * @property {number[]} edges Columns of the pith, each boundary and the right edge.
 * @property {[Point[], Point[]][]} bands_xy Each band's inner and outer side in the image.
 */

const SETTLE_MS = 250;
const TICK_PX = 14;

/** @param {Strip} strip @param {number} column @param {number} turn From 0 to 1. @returns {Point} */
export function placeInImage({ edges, bands_xy: bands }, column, turn) {
  const band = Math.min(
    Math.max(
      edges.findLastIndex((edge) => edge <= column),
      0,
    ),
    bands.length - 1,
  );
  const share = (column - edges[band]) / (edges[band + 1] - edges[band] || 1);
  /** @type {(from: Point, to: Point, part: number) => Point} */
  const between = (from, to, part) => [
    from[0] + part * (to[0] - from[0]),
    from[1] + part * (to[1] - from[1]),
  ];
  const [inner, outer] = bands[band].map((side) => {
    const rung = Math.min(turn, 0.9999) * side.length;
    return between(side[Math.floor(rung)], side[Math.ceil(rung) % side.length], rung % 1);
  });
  return between(inner, outer, share);
}

export class UnrolledView {
  /** @type {Strip | null} */
  #strip = null;
  /** The columns on show, as shares of the strip's width. */
  #window = { left: 0, width: 1 };
  #requests = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #settling;
  #editor;
  #box = find("#unrolled");
  #canvas = find("#unrolled canvas", HTMLCanvasElement);

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    editor.commands.add({
      id: "unrolled",
      group: "View",
      label: "Show the disc unrolled",
      keys: ["R"],
      pressed: () => !this.#box.hidden,
      run: () => {
        this.#box.hidden = !this.#box.hidden;
        editor.refresh();
        return this.#load();
      },
    });
    editor.store.subscribe((reason) => {
      if (reason === "select") return this.#draw();
      clearTimeout(this.#settling);
      this.#settling = setTimeout(() => attempt(() => this.#load()), SETTLE_MS);
    });
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    this.#listen();
  }

  async #load() {
    const editor = this.#editor;
    if (this.#box.hidden || !(await editor.flush())) return;
    const number = ++this.#requests;
    const { hasDraft, draftId, baseRevision } = editor.autosave;
    const query = hasDraft ? `draft=${draftId}` : baseRevision ? `revision=${baseRevision}` : "";
    const strip = await editor.request("GET", `unrolled/?${query}`);
    const bytes = Uint8Array.from(atob(strip.jpeg_base64), (each) => each.charCodeAt(0));
    const picture = await createImageBitmap(new Blob([bytes]));
    if (number !== this.#requests) return;
    this.#strip = { ...strip, picture };
    this.#box.dataset.rings = strip.boundary_ids.length;
    this.#draw();
  }

  #listen() {
    const canvas = this.#canvas;
    let dragged = 0;
    canvas.addEventListener("pointerdown", (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", ({ buttons, movementX }) => {
      if (!buttons) return;
      dragged += Math.abs(movementX);
      const { left, width } = this.#window;
      this.#show(left - (movementX / canvas.clientWidth) * width, width);
    });
    canvas.addEventListener("click", (event) => dragged < 5 && this.#click(event));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, width } = this.#window;
      const narrower = Math.min(Math.max(width * Math.exp(event.deltaY / 350), 0.02), 1);
      this.#show(left + (event.offsetX / canvas.clientWidth) * (width - narrower), narrower);
    });
  }

  /** @param {number} left @param {number} width */
  #show(left, width) {
    this.#window = { left: Math.min(Math.max(left, 0), 1 - width), width };
    this.#draw();
  }

  /** Select the ring and show the place in the photo; with Shift, add a ring there. */
  #click(/** @type {MouseEvent} */ { offsetX, offsetY, shiftKey }) {
    const [strip, editor] = [this.#strip, this.#editor];
    if (!strip) return;
    const { clientWidth, clientHeight } = this.#canvas;
    const perPx = (this.#window.width * strip.picture.width) / clientWidth;
    const column = this.#window.left * strip.picture.width + offsetX * perPx;
    const turn = Math.max(offsetY / clientHeight, 0);
    const xy = placeInImage(strip, column, turn);
    if (shiftKey) {
      const beside = placeInImage(strip, column + 8 * perPx, turn);
      return void addRingAt(editor, xy, Math.hypot(beside[0] - xy[0], beside[1] - xy[1]));
    }
    const line = strip.edges.findIndex((edge, index) => index && edge >= column - 4 * perPx);
    const id = strip.boundary_ids[line - 1];
    if (editor.store.ringSet.boundaries.some((each) => each.id === id)) editor.store.select(id);
    editor.stage.lookAt(xy);
  }

  #draw() {
    const strip = this.#strip;
    if (!strip || this.#box.hidden) return;
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const context = clearCanvas(this.#canvas, { width, height });
    const { picture } = strip;
    const [left, columns] = [this.#window.left, this.#window.width].map((s) => s * picture.width);
    context.filter = this.#editor.stage.viewer.drawer.canvas.style.filter || "none";
    context.drawImage(picture, left, 0, columns, picture.height, 0, 0, width, height);
    context.filter = "none";
    // Only ticks: a line down the whole strip would cover the very edge that is being judged.
    strip.boundary_ids.forEach((id, index) => {
      const x = ((strip.edges[index + 1] - left) / columns) * width;
      const pen = { ...PENS.year_end, casing: true };
      strokeLine(context, [x, 0, x, TICK_PX], pen);
      strokeLine(context, [x, height - TICK_PX, x, height], pen);
      if (id === this.#editor.store.selectedId) {
        strokeLine(context, [x, 0, x, height], { ...PENS.selected, width: 1.5 });
      }
    });
  }
}
