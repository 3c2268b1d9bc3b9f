// The ring list and the width chart, which select together with the picture.
import { element, find } from "../../js/dom.js";
import { WidthChart } from "../../js/width-chart.js";
import { nearestArc } from "../overlay/picking.js";
import { visibleRuns } from "../overlay/strokes.js";
import { doubtsOf, rowsOf } from "../state/rows.js";
/** @import { Editor } from "../core.js" */
/** @import { Row } from "../state/rows.js" */

const KIND_NAMES = { pith: "Pith", false_ring: "False", earlywood_end: "Earlywood", year_end: "" };

/** @param {Row} row */
function badgesOf({ boundary, year }) {
  /** @type {[unknown, string, string][]} */
  const marks = [
    [!boundary, "absent", "info"],
    [boundary && doubtsOf(boundary).length, "doubtful", "warning"],
    [year?.uncertain, "uncertain", ""],
    [year?.incomplete, "incomplete", ""],
    [year?.unmeasurable, "unmeasurable", ""],
  ];
  return marks
    .filter(([applies]) => applies)
    .map(([, text, level]) => element("span", { className: `badge ${level}` }, text));
}

/** @param {Editor} editor */
export function addRingList(editor) {
  const { store, stage, overlay } = editor;
  editor.addPanel("Rings", find("#rings-panel"));
  const body = find("#ring-list tbody");
  /** @type {Row[]} */
  let years = [];
  const chart = new WidthChart(find("#width-chart"), (index) => store.select(years[index].id));

  body.addEventListener("click", ({ target }) => {
    const id = target instanceof Element && target.closest("tr")?.dataset.id;
    if (id) store.select(id);
  });

  function showRows() {
    const rows = rowsOf(store.ringSet);
    years = rows.filter((row) => row.year);
    const perPx = store.tracing.scale?.mm_per_px;
    const unit = perPx ? "mm" : "px";
    const decimals = perPx ? Math.min(Math.max(1 - Math.floor(Math.log10(perPx)), 1), 4) : 1;
    /** @param {Row} row */
    const widthOf = ({ widthPx }) => (widthPx === null ? null : widthPx * (perPx ?? 1));
    body.replaceChildren(
      ...rows.map((row) => {
        const name = row.ring ?? KIND_NAMES[row.boundary?.kind ?? "year_end"];
        const line = element(
          "tr",
          {},
          element("td", { className: row.ring ? "" : "muted" }, `${name}`),
          element("td", { className: "number" }, widthOf(row)?.toFixed(decimals) ?? ""),
          element("td", {}, ...badgesOf(row)),
        );
        line.dataset.id = row.id;
        return line;
      }),
    );
    chart.setData(
      years.map((row) => ({
        ring: row.ring ?? 0,
        year: null,
        width: widthOf(row),
        estimated_share: Number(row.boundary?.estimated.includes(true) ?? false),
      })),
      unit,
    );
    const { pith_present: pith, last_ring_present: last, boundaries } = store.ringSet;
    const count = `${years.length} ${years.length === 1 ? "year" : "years"}`;
    find("#age").textContent = pith && last ? count : `At least ${count}`;
    find("#width-unit").textContent = unit;
    const doubts = boundaries.flatMap(doubtsOf).length;
    find("#doubts").textContent = `${doubts} doubtful ${doubts === 1 ? "arc" : "arcs"}`;
    find("#doubts").hidden = !doubts;
  }

  function showSelection() {
    for (const line of body.querySelectorAll("tr")) {
      const selected = line.dataset.id === store.selectedId;
      line.ariaSelected = String(selected);
      if (selected) line.scrollIntoView({ block: "nearest" });
    }
    const index = years.findIndex(({ id }) => id === store.selectedId);
    chart.select(index < 0 ? null : index);
  }

  /** If none of the selected ring is in view, go to its nearest stretch. */
  function bringIntoView() {
    const [boundary, { view }] = [store.selectedBoundary, overlay];
    if (!boundary || visibleRuns(boundary, view).length) return;
    const middle = overlay.toImage({ x: view.width / 2, y: view.height / 2 });
    stage.lookAt(boundary.points_xy[nearestArc(boundary.points_xy, middle).index]);
  }

  showRows();
  store.subscribe((reason) => {
    if (reason === "select") bringIntoView();
    else showRows();
    showSelection();
  });
}
