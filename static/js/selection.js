/** Ticking discs, on this page or on all pages, for the bar of bulk actions. */

import { delegate, find } from "./dom.js";

const boxes = () =>
  /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll("#disc-list [name=disc]")]);
const allMatching = () => find("#selection [name=all_matching]", HTMLInputElement);

export function tickedIds() {
  return new Set(boxes().flatMap((box) => (box.checked ? [box.value] : [])));
}

/** @param {Set<string>} ids */
export function showSelection(ids = tickedIds()) {
  if (!document.getElementById("bulk-bar")) return;
  const total = Number(find("#disc-list").dataset.count);
  for (const box of boxes()) box.checked = ids.has(box.value) || Boolean(allMatching().value);
  const count = allMatching().value ? total : tickedIds().size;
  find("#bulk-bar").hidden = !count;
  find("#selected-count").textContent = `${count.toLocaleString("en")} selected`;
  find("#select-all").textContent = `Select all ${total.toLocaleString("en")}`;
  find("#select-all").hidden = count === total;
}

/** @param {boolean} all @param {Set<string>} [ids] */
function select(all, ids) {
  allMatching().value = all ? "1" : "";
  showSelection(ids);
}

export function enableSelection() {
  let lastTicked = "";
  delegate("click", "#disc-list [name=disc]", (box, event) => {
    const list = boxes();
    const from = list.findIndex(({ value }) => value === lastTicked);
    const to = list.findIndex((each) => each === box);
    if (/** @type {MouseEvent} */ (event).shiftKey && from >= 0) {
      const between = list.slice(Math.min(from, to), Math.max(from, to) + 1);
      for (const each of between) each.checked = list[to].checked;
    }
    lastTicked = list[to].value;
  });
  delegate("change", "#disc-list input", () => select(false));
  delegate("click", "#select-all", () => select(true));
  delegate("click", "#select-none", () => select(false, new Set()));
  showSelection();
}
