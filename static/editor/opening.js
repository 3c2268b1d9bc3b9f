// The page runs this first, so that the rings load while the rest of the editor does.
import { find, pageData } from "../js/dom.js";
import { openSession } from "./session.js";

/** @type {import("./core.js").Page} */
export const page = pageData("editor-page");

export const opening = openSession(page).catch((error) => {
  find("#hint").textContent = `The rings could not be loaded. ${error.message}`;
  throw error;
});
