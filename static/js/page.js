/** Behaviour that any page can ask for with an attribute. */

import { delegate, find, toast } from "./dom.js";

delegate("click", "[data-dismiss]", (button) => button.parentElement?.remove());
delegate("click", "[data-open]", (button) => {
  find(`#${button.dataset.open}`, HTMLDialogElement).showModal();
});
delegate("click", "[data-close]", (button) => button.closest("dialog")?.close());
delegate("change", "[data-submit-on-change]", (marked, { target }) => {
  // A dialog inside the form has a button of its own.
  const dialog = /** @type {Element} */ (target).closest("dialog");
  if (!dialog || dialog.contains(marked)) marked.closest("form")?.requestSubmit();
});
delegate("input", "[data-tick-all]", (master) => {
  for (const box of master.closest("table")?.querySelectorAll("input:enabled") ?? []) {
    if (box instanceof HTMLInputElement) box.checked = master.matches(":checked");
  }
});
// Enter would press the form's first button, which in a shared form belongs to another action.
delegate("keydown", "form dialog input", (field, event) => {
  if (/** @type {KeyboardEvent} */ (event).key !== "Enter") return;
  event.preventDefault();
  /** @type {HTMLElement | null | undefined} */ (field.closest("dialog")?.querySelector(".primary"))?.click();
});
delegate("submit", "[data-confirm]", (form, event) => {
  if (!confirm(form.dataset.confirm)) event.preventDefault();
});
delegate("click", "[data-copy]", async (button) => {
  const field = find(`#${button.dataset.copy}`, HTMLInputElement);
  field.select();
  // A plain HTTP page on another machine has no clipboard, so the text is left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  toast("Copied.", "success");
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.querySelector("summary")?.contains(/** @type {Node} */ (event.target))) {
      menu.removeAttribute("open");
    }
  }
});

for (const notice of document.querySelectorAll("#toasts .success:not(:has(form))")) {
  setTimeout(() => notice.remove(), 6000);
}
