// A lens beside the pointer, drawn from finer tiles than the viewer shows.
import { toScreen } from "../overlay/ring-overlay.js";
import { strokeCross } from "../overlay/strokes.js";
/** @import { Layer } from "../overlay/ring-overlay.js" */
/** @import { Stage } from "../stage.js" */

const RADIUS_PX = 80;
const POWER = 4;
const KEPT_TILES = 24;

/** @param {Stage} stage @returns {Layer} */
export function magnifier(stage) {
  const { image } = stage;
  const topLevel = Math.ceil(Math.log2(Math.max(image.width_px, image.height_px)));
  /** @type {Map<string, HTMLImageElement>} */
  const tiles = new Map();

  /** @param {number} level @param {number} column @param {number} row */
  function tileAt(level, column, row) {
    const url = stage.viewer.world.getItemAt(0).source.getTileUrl(level, column, row);
    let tile = tiles.get(`${url}`);
    if (!tile) {
      tile = Object.assign(new Image(), { src: url, onload: () => stage.overlay.redraw() });
      tiles.set(`${url}`, tile);
      if (tiles.size > KEPT_TILES) tiles.delete([...tiles.keys()][0]);
    }
    return tile.complete && tile.naturalWidth ? tile : null;
  }

  return (context, view) => {
    const xy = stage.pointerXy;
    if (!xy || !stage.tool?.magnifies) return;
    const [x, y] = toScreen(view, xy);
    const away = RADIUS_PX + 16;
    const centreX = x + (x + 2 * away > view.width ? -away : away);
    const centreY = y + (y - 2 * away < 0 ? away : -away);
    const scale = view.scale * POWER;
    const halvings = Math.max(Math.floor(-Math.log2(scale)), 0);
    const side = image.tile_px * 2 ** halvings;
    /** @param {number} middle @param {number} size */
    const span = (middle, size) =>
      [-1, 1].map((way) => {
        const edge = middle + (way * RADIUS_PX) / scale;
        return Math.floor(Math.min(Math.max(edge, 0), size - 1) / side);
      });

    const lens = new Path2D();
    lens.arc(centreX, centreY, RADIUS_PX, 0, 2 * Math.PI);
    context.save();
    context.clip(lens);
    context.fillStyle = "#1d1c1a";
    context.fill(lens);
    context.filter = stage.viewer.drawer.canvas.style.filter || "none";
    context.translate(centreX - (xy[0] + 0.5) * scale, centreY - (xy[1] + 0.5) * scale);
    context.scale(scale * 2 ** halvings, scale * 2 ** halvings);
    const [columns, rows] = [span(xy[0], image.width_px), span(xy[1], image.height_px)];
    /** @param {number} index */
    const start = (index) => index * image.tile_px - (index ? image.tile_overlap_px : 0);
    for (let column = columns[0]; column <= columns[1]; column++) {
      for (let row = rows[0]; row <= rows[1]; row++) {
        const tile = tileAt(topLevel - halvings, column, row);
        if (tile) context.drawImage(tile, start(column), start(row));
      }
    }
    context.restore();
    Object.assign(context, { strokeStyle: "#ffffff", lineWidth: 2 });
    context.stroke(lens);
    strokeCross(context, centreX, centreY, "#ffe600");
  };
}
