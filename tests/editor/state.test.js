import assert from "node:assert/strict";
import { test } from "node:test";

import { levelOf } from "../../static/editor/overlay/detail.js";
import { nearestArc } from "../../static/editor/overlay/picking.js";
import { visibleRuns } from "../../static/editor/overlay/strokes.js";
import { differences } from "../../static/editor/state/comparison.js";
import * as edits from "../../static/editor/state/edits.js";
import { doubtsOf, rowsOf } from "../../static/editor/state/rows.js";
import { parseAmount } from "../../static/editor/state/scale.js";
import { HISTORY_STEPS } from "../../static/editor/state/store.js";
import { ring, storeOf, tracingOf, yearEnds } from "./tracings.js";

test("undo restores the tracing and the selection, and a new edit empties redo", () => {
  const store = storeOf(10, 20);
  const before = store.tracing;
  store.select("10");
  store.apply("delete", edits.remove(store.tracing, "10"));
  assert.equal(store.selectedId, null);
  store.undo();
  assert.deepEqual(
    [store.tracing === before, store.selectedId, store.redoName],
    [true, "10", "delete"],
  );
  store.apply("other", edits.remove(store.tracing, "20"));
  assert.equal(store.redoName, null);
  assert.throws(() => store.select("20"));
});

test("history is bounded", () => {
  const store = storeOf(10);
  for (let step = 0; step < HISTORY_STEPS + 5; step++) store.apply("edit", { ...store.tracing });
  let undone = 0;
  for (; store.undoName; undone++) store.undo();
  assert.equal(undone, HISTORY_STEPS);
});

test("an absent year goes anywhere", () => {
  const places = [
    ["2", "outside", [null, "10", "20"]],
    ["10", "inside", [null, "10", "20"]],
    ["10", "outside", ["10", null, "20"]],
    ["20", "outside", ["10", "20", null]],
    [null, "outside", ["10", "20", null]],
  ];
  for (const [beside, side, expected] of places) {
    const { tracing } = edits.insertAbsentYear(tracingOf(10, 20), beside, side);
    assert.deepEqual(yearEnds(tracing), expected);
  }
});

test("years follow their boundaries, and keep their marks", () => {
  let tracing = edits.insertAbsentYear(tracingOf(10, 30), "10").tracing;
  tracing = edits.toggleYearFlag(tracing, "year 30", "incomplete");
  tracing = edits.insertBoundary(tracing, 2, ring(20));
  assert.deepEqual(yearEnds(tracing), ["10", null, "20", "30"]);
  tracing = edits.toggleKind(tracing, "10", "false_ring");
  const widths = rowsOf(tracing.ring_set).map(({ widthPx }) => widthPx && Math.round(widthPx));
  assert.deepEqual(widths, [null, 0, null, 18, 10]);
  assert.ok(tracing.ring_set.years.at(-1).incomplete);
});

test("only the innermost line is ever the pith's outline", () => {
  const tracing = edits.insertBoundary(tracingOf(10), 0, ring(1));
  assert.deepEqual(yearEnds(tracing), ["2", "10"]);
  assert.throws(() => edits.toggleKind(tracing, "10", "pith"), edits.Refusal);
});

test("the rings outside the wood's end go together", () => {
  const { tracing } = edits.insertAbsentYear(tracingOf(10, 20, 30), null);
  assert.deepEqual(yearEnds(edits.keepInnermost(tracing, 2)), ["10"]);
  assert.deepEqual(yearEnds(edits.keepInnermost(tracing, 0)), []);
});

test("moving the pith keeps the rings that go round it", () => {
  assert.deepEqual(yearEnds(edits.movePith(tracingOf(10, 20), [15, 0])), ["20"]);
});

test("a doubt that spans the first point is one doubt", () => {
  const confidence = ring(10).confidence.map((_, index) => (index < 5 || index >= 85 ? 0.1 : 1));
  assert.deepEqual(
    doubtsOf(ring(10, { confidence })).map(({ xy }) => xy),
    [[10, 0]],
  );
  assert.equal(doubtsOf(ring(10, { confidence: confidence.map(() => 0) })).length, 1);
});

test("versions are paired ring by ring, also without shared ids", () => {
  const nudged = ring(40);
  nudged.points_xy[7] = [39, 21];
  const theirs = [ring(10.1), ring(22), ring(30), nudged];
  const found = differences([ring(10), ring(20), ring(40), ring(60)], theirs);
  assert.deepEqual(
    found.map((each) => [each.ours?.id, each.theirs?.id]),
    [
      ["20", "22"],
      [undefined, "30"],
      ["40", "40"],
      ["60", undefined],
    ],
  );
  assert.deepEqual(found[2].xy, [39, 21]);
});

test("numbers are read as people type them, or refused", () => {
  assert.deepEqual(["0,085", " 1 200 ", ".5", "12.75"].map(parseAmount), [0.085, 1200, 0.5, 12.75]);
  for (const text of ["1,200", "", "-3", "0", "3 mm", "1.2.3"]) {
    assert.throws(() => parseAmount(text), edits.Refusal);
  }
});

test("a coarser line stays within its tolerance and keeps its doubtful arcs", () => {
  const boundary = ring(1000);
  boundary.confidence[33] = 0;
  const { xy, looks } = levelOf(boundary, 16);
  const kept = Array.from(looks, (_, index) => [xy[2 * index], xy[2 * index + 1]]);
  assert.ok(kept.length < 35);
  assert.ok(boundary.points_xy.every((place) => nearestArc(kept, place).distance <= 16));
  assert.equal(looks.filter(Boolean).length, 1);
});

test("only what is in view is drawn", () => {
  const view = { scale: 1, offsetX: -950, offsetY: 50, width: 100, height: 100 };
  assert.equal(visibleRuns(ring(500), view).length, 0);
  assert.equal(visibleRuns(ring(1000), view).flatMap(({ xy }) => xy).length, 8);
});
