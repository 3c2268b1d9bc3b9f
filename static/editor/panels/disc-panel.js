// What is said of the disc as a whole: missing wood and defects.
import { element, find } from "../../js/dom.js";
import { remove } from "../state/edits.js";
/** @import { Editor } from "../core.js" */

/** @param {Editor} editor */
export function addDiscPanel(editor) {
  const { store, stage } = editor;
  editor.addPanel("Disc", find("#disc-panel"));

  function showDefects() {
    const lines = store.tracing.defects.map(({ id, kind, points_xy: places }, index) => {
      const show = () => {
        store.select(id);
        stage.lookAt(places[0]);
      };
      const drop = () => store.apply(`delete ${kind}`, remove(store.tracing, id));
      return element(
        "li",
        { className: "row", ariaCurrent: String(id === store.selectedId) },
        element(
          "button",
          { className: "button quiet small", onclick: show },
          `${index + 1}. ${kind}`,
        ),
        element("button", { className: "button quiet small danger push", onclick: drop }, "Delete"),
      );
    });
    find("#defects").replaceChildren(...lines);
  }
  showDefects();
  store.subscribe(showDefects);
}
