/** Finding and making elements. */

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {new () => T} [type]
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function find(selector, type, root = document) {
  const found = root.querySelector(selector);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`The page lacks ${selector}.`);
  return /** @type {T} */ (found);
}

/**
 * Strings among the children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Call the handler for each event on anything that matches, now or later.
 * @param {string} type
 * @param {string} selector
 * @param {(target: HTMLElement, event: Event) => void} handler
 */
export function delegate(type, selector, handler) {
  document.addEventListener(type, (event) => {
    const target = event.target instanceof Element && event.target.closest(selector);
    if (target instanceof HTMLElement) handler(target, event);
  });
}

/**
 * What a template wrote with `json_script`.
 * @param {string} id
 */
export function pageData(id) {
  return JSON.parse(find(`#${id}`).textContent ?? "null");
}

/**
 * A short notice at the foot of the window. Errors stay until they are dismissed.
 * @param {string} text
 * @param {"success" | "info" | "warning" | "error"} [level]
 */
export function toast(text, level = "info") {
  const dismiss = element("button", { className: "button quiet small", ariaLabel: "Dismiss" }, "✕");
  dismiss.dataset.dismiss = "";
  const words = element("span", { className: "grow" }, text);
  const notice = element("div", { className: `notice ${level}` }, words, dismiss);
  find("#toasts").append(notice);
  if (level !== "error") setTimeout(() => notice.remove(), 6000);
}

/** @param {unknown} error */
export function toastError(error) {
  toast(error instanceof Error ? error.message : String(error), "error");
}

/**
 * Fetch this page again, and put in each `data-live` element that has changed.
 * @param {() => void} [beforeChange] For noting what the user has done in the meantime.
 */
export async function refreshLiveParts(beforeChange) {
  const response = await fetch(location.href);
  if (!response.ok || response.redirected) return location.reload();
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  beforeChange?.();
  for (const part of fresh.querySelectorAll("[data-live]")) {
    const old = document.getElementById(part.id);
    if (old && !old.isEqualNode(part)) old.replaceWith(part);
  }
}
