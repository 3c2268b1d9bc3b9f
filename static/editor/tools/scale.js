// Setting the scale: two points on a ruler or across the disc, or a known resolution.
import { element, find } from "../../js/dom.js";
import { Refusal } from "../state/edits.js";
import { equivalentRadiusPx } from "../state/rows.js";
import { MM_PER_UNIT, RESOLUTIONS, checkedScale, parseAmount } from "../state/scale.js";
import { distance, drawDots, drawLabel, strokePlaces } from "./marks.js";
/** @import { Editor } from "../core.js" */
/** @import { Point } from "../overlay/types.js" */
/** @import { Tool } from "../stage.js" */

/** @type {Record<string, string>} */
const SOURCES = {
  ruler: "from the ruler",
  diameter: "from a measured diameter",
  dpi: "from the file's resolution",
  shared: "from another disc",
};
const FEWEST_PX = 10;

/** @param {number} value */
const short = (value) => Number(value.toPrecision(4));

/** @param {Editor} editor @returns {Tool} */
export function scaleTool(editor) {
  const { store, stage, page } = editor;
  const panel = find("#scale-panel");
  const length = find("#scale-length", HTMLInputElement);
  /** @type {Point[]} */
  let ends = [];

  /** @param {string} id @param {(values: Record<string, string>) => [number, object]} read */
  function onSubmit(id, read) {
    const form = find(id, HTMLFormElement);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const problem = find(".errorlist", HTMLElement, form);
      try {
        const values = Object.fromEntries([...new FormData(form)].map(([k, v]) => [k, `${v}`]));
        const [mmPerPx, how] = read(values);
        const scale = {
          source: "typed",
          ...how,
          mm_per_px: checkedScale(mmPerPx, page.plausible_mm_per_px),
        };
        store.apply("set scale", { ...store.tracing, scale });
        problem.textContent = "";
        if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
        editor.useTool("correct");
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        problem.textContent = error.message;
      }
    });
  }

  onSubmit("#scale-by-points", ({ source, length: typed, unit }) => {
    if (ends.length < 2) throw new Refusal("Click two points in the picture first.");
    if (distance(ends[0], ends[1]) < FEWEST_PX) throw new Refusal("The points are too close.");
    const mm = parseAmount(typed) * MM_PER_UNIT[unit];
    return [mm / distance(ends[0], ends[1]), { source, points_xy: ends, length_mm: mm }];
  });
  onSubmit("#scale-typed", ({ amount, unit }) => [RESOLUTIONS[unit](parseAmount(amount)), {}]);
  onSubmit("#scale-of-file", () => [RESOLUTIONS.DPI(page.image.dpi ?? 0), { source: "dpi" }]);
  onSubmit("#scale-shared", ({ disc }) => {
    const { mm_per_px: mmPerPx, name } = page.scales[Number(disc)];
    return [mmPerPx, { source: "shared", disc: name }];
  });
  find("#scale-shared select").append(
    ...page.scales.map(({ name, mm_per_px: mmPerPx }, index) =>
      element("option", { value: `${index}` }, `${name}: ${short(mmPerPx)} mm per pixel`),
    ),
  );
  find("#scale-shared").hidden = !page.scales.length;

  function describe() {
    const { scale } = store.tracing;
    const last = store.ringSet.boundaries.at(-1);
    const across = scale && last && 2 * equivalentRadiusPx(last) * scale.mm_per_px;
    find("#scale-now").textContent = scale
      ? `A pixel is ${short(scale.mm_per_px)} mm, ${SOURCES[scale.source] ?? "as typed"}.` +
        (across ? ` That makes the wood ${Number(across.toPrecision(3))} mm across.` : "")
      : "No scale yet, so measurements are in pixels.";
  }
  describe();
  store.subscribe(describe);
  editor.addPanel("Scale", panel);
  editor.commands.add({
    id: "type-scale",
    group: "Tools",
    label: "Type the scale",
    keys: ["Shift+S"],
    run() {
      editor.showPanel("Scale");
      find("#scale-typed input").focus();
    },
  });

  /** @param {Point[]} places */
  function setEnds(places) {
    ends = places;
    editor.refresh();
    // After the viewer has taken the focus for itself, as it does on a click.
    if (ends.length === 2) setTimeout(() => length.select());
  }

  return {
    id: "scale",
    label: "Scale",
    key: "S",
    icon: "M2 8h20v8H2zM6 8v3M10 8v5M14 8v3M18 8v5",
    magnifies: true,
    hint: () =>
      [
        "Click a mark on the ruler, or one end of a diameter that you measured.",
        "Click the second point, as far from the first as you can.",
        "Type the distance between the points. Drag a point to adjust it.",
      ][ends.length],
    enter: () => editor.showPanel("Scale"),
    cancel() {
      const had = ends.length > 0;
      ends = [];
      return had;
    },
    click: (xy) => setEnds(ends.length === 1 ? [ends[0], xy] : [xy]),
    press(from) {
      const index = ends.findIndex((xy) => distance(xy, from) < stage.toImagePx(10));
      if (index < 0) return null;
      return { move: (xy) => (ends[index] = xy), end: (xy) => setEnds(ends.with(index, xy)) };
    },
    draw(context, view) {
      const line = ends.length === 1 && stage.pointerXy ? [ends[0], stage.pointerXy] : ends;
      strokePlaces(context, view, line);
      drawDots(context, view, ends);
      if (line.length < 2) return;
      const middle = /** @type {Point} */ (
        [0, 1].map((axis) => (line[0][axis] + line[1][axis]) / 2)
      );
      drawLabel(context, view, middle, `${distance(line[0], line[1]).toFixed(1)} px`);
    },
  };
}
