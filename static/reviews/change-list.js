// The list of changes: stepping through it, verdicts, and earlier lines over the picture.
import { attempt } from "../editor/commands.js";
import { PENS, strokeBoundaries } from "../editor/overlay/strokes.js";
import { element, find, toast } from "../js/dom.js";
import { awaitsVerdict, ringKey } from "./review.js";
/** @import { Editor } from "../editor/core.js" */
/** @import { Layer } from "../editor/overlay/ring-overlay.js" */
/** @import { Point } from "../editor/overlay/types.js" */
/** @import { Item, Review } from "./review.js" */
/** @import { Change, Person } from "./types.js" */

const EARLIER_PEN = { colour: "#ff4fd8", width: 2, dash: [3, 4] };
const CHOSEN_EARLIER_PEN = { colour: "#ff4fd8", width: 2.5, dash: [10, 5], casing: true };
const VERDICT_PENS = {
  accepted: { colour: "#4dff88", width: 1.5 },
  rejected: { colour: "#ff3b30", width: 4, casing: true },
};
const BADGES = { added: "success", changed: "info", removed: "error" };

/** @param {Change | undefined} change */
function verdictOf(change) {
  if (change?.rejected_by.length) return "rejected";
  return change?.settled || change?.own_verdict === "accepted" ? "accepted" : null;
}

export class ChangeList {
  /** @type {string | null} */
  #chosenKey = null;
  /** @type {Item[]} */
  #items = [];
  /** @type {Set<string>} Judged by a key press that the server has yet to answer. */
  #underWay = new Set();
  #list = find("#review-changes ul");
  #editor;
  #review;

  /** @param {Editor} editor @param {Review} review @param {() => boolean} isOpen */
  constructor(editor, review, isOpen) {
    this.#editor = editor;
    this.#review = review;
    const since = find("#review-since select", HTMLSelectElement);
    since.onchange = () => {
      since.blur();
      void attempt(() => review.compareWith(Number(since.value)));
    };
    review.listeners.push(() => this.#render());
    editor.overlay.addLayer((context, view) => isOpen() && this.#draw(context, view));
    editor.store.subscribe((reason) => {
      const id = editor.store.selectedId;
      if (reason !== "select" || id === null) return;
      this.#mark([ringKey(id), `defect:${id}`].find((key) => this.#find(key)) ?? null);
    });
    this.#render();
  }

  get chosen() {
    return this.#find(this.#chosenKey);
  }

  /** Where the chosen ring has moved most, if that is on screen. */
  get changedPlace() {
    const xy = this.chosen?.difference?.farthest_xy;
    return xy && this.#inView(xy) ? xy : null;
  }

  /** @param {1 | -1} way */
  step(way) {
    const from = this.#items.findIndex(({ key }) => key === this.#chosenKey);
    this.#choose(this.#items.at((from < 0 ? Math.min(way, 0) : from + way) % this.#items.length));
  }

  /** Go to the next change that waits for this user or, with none, to one that was rejected. */
  advance() {
    const from = this.#items.findIndex(({ key }) => key === this.#chosenKey) + 1;
    const onward = [...this.#items.slice(from), ...this.#items.slice(0, from)];
    this.#choose(
      onward.find(({ key, change }) => awaitsVerdict(change) && !this.#underWay.has(key)) ??
        onward.find(({ change }) => verdictOf(change) === "rejected"),
    );
  }

  /** An accepted change is left at once. A rejected one stays chosen, for a comment on it. */
  async judge(/** @type {"accept" | "reject"} */ verdict) {
    const key = this.#chosenKey ?? "";
    this.#underWay.add(key);
    if (verdict === "accept") this.advance();
    try {
      // Finishing a draft may have made this the user's own change.
      const body = () => (this.#find(key)?.change?.may_judge ? { keys: [key] } : null);
      if (!(await this.#review.move(`review/${verdict}/`, body))) {
        toast("Your correction is saved. Someone else will confirm it.");
      }
    } finally {
      this.#underWay.delete(key);
    }
  }

  /** @param {string | null} key */
  #find(key) {
    return this.#items.find((item) => item.key === key);
  }

  /** @param {Item | undefined} item */
  #choose(item) {
    if (!item) return;
    const { store, stage } = this.#editor;
    const { boundaries, years, pith_xy: pith } = store.ringSet;
    const absent = years.filter((year) => year.boundary_id === null);
    const ring = [...boundaries, ...absent].find(({ id }) => ringKey(id) === item.key);
    const defect = store.tracing.defects.find(({ id }) => `defect:${id}` === item.key);
    store.select((ring ?? defect)?.id ?? null);
    this.#mark(item.key);
    const { farthest_xy: farthest, earlier_boundary: earlier } = item.difference ?? {};
    const places = farthest ? [farthest] : item.key === "pith" ? [pith] : earlier?.points_xy;
    if (item.key === "whole") this.#editor.commands.run("fit");
    else if (places && !places.some((xy) => this.#inView(xy))) stage.lookAt(places[0]);
  }

  /** @param {Point} xy */
  #inView([x, y]) {
    const { scale, offsetX, offsetY, width, height } = this.#editor.overlay.view;
    const shares = [(x * scale + offsetX) / width, (y * scale + offsetY) / height];
    return shares.every((share) => share > 0.05 && share < 0.95);
  }

  /** @param {string | null} key */
  #mark(key) {
    this.#chosenKey = key;
    this.#items.forEach((item, index) => {
      const line = this.#list.children[index];
      line.ariaSelected = String(item.key === key);
      if (item.key === key) line.scrollIntoView({ block: "nearest" });
    });
    this.#editor.refresh();
  }

  #render() {
    const { status, since } = this.#review;
    this.#items = this.#review.items;
    find("#review-changes").hidden = Boolean(status.blind);
    find("#review-verdicts").hidden = !status.may_judge;
    find("#review-since").hidden = !status.rounds.length;
    find("#review-since select").replaceChildren(
      ...status.rounds.map(({ revision, label }) =>
        element("option", { value: `${revision}`, selected: revision === since }, label),
      ),
    );
    const lines = this.#items.map((item) => this.#line(item));
    const nothing = element("li", {}, status.rounds.length ? "Nothing has changed." : "");
    this.#list.replaceChildren(...(lines.length ? lines : [nothing]));
    this.#mark(this.#chosenKey);
  }

  /** @param {Item} item */
  #line(item) {
    const { label, change, difference } = item;
    const verdict = verdictOf(change);
    const judged = change && this.#review.status.state !== "draft";
    const look = verdict ?? (!judged ? "none" : change.may_judge ? "open" : "others");
    const sign = { accepted: "✓", rejected: "✕", open: "" }[verdict ?? "open"];
    const kind = difference?.kind;
    const line = element(
      "li",
      { role: "option", title: describe(item), onclick: () => this.#choose(item) },
      element("span", { className: `mark ${look}`, ariaLabel: verdict }, sign),
      element("span", { className: "grow truncate" }, label),
      kind ? element("span", { className: `badge ${BADGES[kind]}` }, kind) : "",
    );
    const maker = change?.by_model ? "model" : change?.maker.name;
    if (maker) line.append(element("span", { className: "muted truncate" }, maker));
    return line;
  }

  /** @type {Layer} */
  #draw = (context, view) => {
    const { ringSet, selectedId } = this.#editor.store;
    const verdicts = new Map(this.#items.map(({ key, change }) => [key, verdictOf(change)]));
    for (const [verdict, pen] of Object.entries(VERDICT_PENS)) {
      const judged = ringSet.boundaries.filter(
        ({ id }) => id !== selectedId && verdicts.get(ringKey(id)) === verdict,
      );
      strokeBoundaries(context, view, judged, pen);
    }
    const earlier = this.#review.differences.flatMap((each) => each.earlier_boundary ?? []);
    strokeBoundaries(context, view, earlier, EARLIER_PEN);
    const chosen = this.chosen?.difference?.earlier_boundary;
    if (chosen) strokeBoundaries(context, view, [chosen], CHOSEN_EARLIER_PEN);
    // On top again, so that the earlier line shows only where it lay elsewhere.
    const selected = ringSet.boundaries.filter(({ id }) => id === selectedId);
    if (chosen) strokeBoundaries(context, view, selected, PENS.selected);
  };
}

/** @param {Item} item */
function describe({ label, change, difference }) {
  /** @param {string} verb @param {Person[]} [people] */
  const by = (verb, people = []) =>
    people.length ? `${verb} by ${people.map(({ name }) => name).join(", ")}` : "";
  const earlier = difference?.earlier_label;
  return [
    earlier && earlier !== label ? `${label}, before: ${earlier}` : label,
    change && by(change.by_model ? "The model's, submitted" : "Made", [change.maker]),
    by("Accepted", change?.accepted_by),
    by("Rejected", change?.rejected_by),
  ]
    .filter(Boolean)
    .join("\n");
}
