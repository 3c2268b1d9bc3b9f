/** A disc's page. The photo, the chart and the table select together, and follow a detection. */

import { api } from "./api.js";
import { DiscStage } from "./disc-stage.js";
import { delegate, find, pageData, refreshLiveParts, toastError } from "./dom.js";
import { enablePostButtons, watchJob } from "./jobs.js";
import { WidthChart } from "./width-chart.js";
/** @import { ChartRow, Measure } from "./width-chart.js" */

/**
 * @type {{ disc: number, image: import("./photo-viewer.js").TiledImage | null,
 *   box_xyxy: number[] | null, job: number | null, revision: number | null, unit: string,
 *   rows: (ChartRow & { boundary_id: string | null })[] }}
 */
let data;
/** @type {DiscStage | undefined} */
let stage;
/** @type {Measure} */
let measure = "width";
/** @type {number | null} */
let shownRevision = null;
const chart = new WidthChart(find("#chart"), (index) => select(index));

/** @param {number} index Of a row, or -1 for none. */
function select(index, scrollToRow = false) {
  chart.select(index < 0 ? null : index);
  stage?.overlay.select(data.rows[index]?.boundary_id ?? null);
  document.querySelectorAll(".ring-table tbody tr").forEach((row, at) => {
    row.ariaSelected = `${at === index}`;
    if (at === index && scrollToRow) row.scrollIntoView({ block: "nearest" });
  });
}

/** @param {[number, number]} pithXy */
function detectFrom(pithXy) {
  api("POST", `/api/discs/${data.disc}/detect/`, { pith_xy: pithXy }).then(refresh).catch(toastError);
}

async function showRings() {
  const { revision } = data;
  if (revision === shownRevision) return;
  shownRevision = revision;
  select(-1);
  const ringSet = revision ? await api("GET", `/api/revisions/${revision}/rings/`) : null;
  if (revision === shownRevision) stage?.show(ringSet);
}

/** @param {number} id */
async function followJob(id) {
  await watchJob({ id }, (job) => {
    document.querySelector("[data-stage]")?.replaceChildren(job.stage || "Waiting");
    document.getElementById("job-progress")?.setAttribute("value", `${job.progress}`);
  });
  if (id === data.job) await refresh();
}

function show() {
  data = pageData("disc-data");
  if (data.image) {
    stage ??= new DiscStage(data.image, {
      onSelect: (id) => select(id ? data.rows.findIndex((row) => row.boundary_id === id) : -1, true),
      onPith: detectFrom,
    });
    stage.boxXyxy = data.box_xyxy;
    showRings().catch(toastError);
  }
  find("#chart-section").hidden = !data.rows.length;
  chart.setData(data.rows, data.unit, measure);
  if (data.job) followJob(data.job).catch(toastError);
}

async function refresh() {
  await refreshLiveParts();
  show();
}

delegate("click", ".ring-table tbody tr", (row) => {
  select(/** @type {HTMLTableRowElement} */ (row).sectionRowIndex);
});
delegate("click", "[data-measure]", (pressed) => {
  measure = /** @type {Measure} */ (pressed.dataset.measure);
  for (const button of document.querySelectorAll("[data-measure]")) {
    button.ariaPressed = `${button === pressed}`;
  }
  chart.setData(data.rows, data.unit, measure);
});
enablePostButtons(refresh);
show();
