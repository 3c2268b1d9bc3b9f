// Boxing each of several sections in one image as a disc of its own.
import { find, toast } from "../../js/dom.js";
import { attempt } from "../commands.js";
import { closed, drawLabel, strokePlaces } from "./marks.js";
/** @import { Editor } from "../core.js" */
/** @import { Point } from "../overlay/types.js" */
/** @import { Tool } from "../stage.js" */

/** @param {number[]} box @returns {Point[]} */
function cornersOf([left, top, right, bottom]) {
  return closed([
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ]);
}

/** @param {Editor} editor @param {() => unknown} onOwnBox Detection has begun. @returns {Tool} */
export function sectionTool(editor, onOwnBox) {
  const { page } = editor;
  const dialog = find("#section-dialog", HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  const name = find("[name=name]", HTMLInputElement, form);
  /** @type {number[]} */
  let box = [];

  form.addEventListener("submit", (event) => {
    const isNew = event.submitter?.dataset.own === undefined;
    void attempt(async () => {
      const section = { name: isNew ? name.value : page.disc.name, box_xyxy: box };
      await editor.request("POST", "sections/", { ...section, new_disc: isNew });
      page.sections = [...page.sections.filter((each) => each.name !== section.name), section];
      editor.refresh();
      if (isNew) return toast(`${section.name} is now a disc of this project.`, "success");
      page.disc.box_xyxy = box;
      await onOwnBox();
    });
  });

  /** @param {Point} from @param {Point} to */
  function boxOf(from, to) {
    const limits = [page.image.width_px, page.image.height_px];
    return [Math.min, Math.max].flatMap((edge) =>
      limits.map((limit, axis) =>
        Math.min(Math.max(Math.round(edge(from[axis], to[axis])), 0), limit),
      ),
    );
  }

  return {
    id: "section",
    label: "Box",
    key: "B",
    icon: "M3 8V3h5M16 3h5v5M21 16v5h-5M8 21H3v-5M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8",
    hint: () => "The image holds several sections? Drag a box round each to make it a disc.",
    enter: () => editor.stage.showBox([0, 0, page.image.width_px, page.image.height_px]),
    draw(context, view) {
      for (const { name: text, box_xyxy: edges } of page.sections) {
        strokePlaces(context, view, cornersOf(edges), {
          colour: "#ffffff",
          width: 1.5,
          casing: true,
        });
        drawLabel(context, view, [edges[0], edges[1]], text);
      }
    },
    press(from) {
      let to = from;
      return {
        move: (xy) => (to = xy),
        draw: (context, view) => strokePlaces(context, view, cornersOf(boxOf(from, to))),
        end(xy) {
          box = boxOf(from, xy);
          name.value = `${page.disc.name}-${Math.max(page.sections.length, 1) + 1}`;
          dialog.showModal();
        },
      };
    },
  };
}
