/** A zoomable photo. The page loads vendor/openseadragon/openseadragon.min.js first. */

/**
 * An image as the API describes it.
 * @typedef {object} TiledImage
 * @property {number} width_px
 * @property {number} height_px
 * @property {string} tile_url With {level}, {column} and {row} to fill in.
 * @property {number} tile_px
 * @property {number} tile_overlap_px
 */

/**
 * @param {HTMLElement} element
 * @param {TiledImage} image
 * @param {import("openseadragon").Options} [options]
 */
export function openViewer(element, image, options = {}) {
  const tileSource = {
    width: image.width_px,
    height: image.height_px,
    tileSize: image.tile_px,
    tileOverlap: image.tile_overlap_px,
    // Smaller levels would only be requests for a blur.
    minLevel: Math.min(8, Math.ceil(Math.log2(Math.max(image.width_px, image.height_px)))),
    /** @param {number} level @param {number} column @param {number} row */
    getTileUrl: (level, column, row) =>
      image.tile_url
        .replace("{level}", `${level}`)
        .replace("{column}", `${column}`)
        .replace("{row}", `${row}`),
  };
  return OpenSeadragon({
    element,
    tileSources: tileSource,
    drawer: "canvas",
    showNavigationControl: false,
    animationTime: 0.25,
    maxZoomPixelRatio: 6,
    zoomPerScroll: 1.35,
    gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
    ...options,
  });
}

/**
 * @param {import("openseadragon").Viewer} viewer
 * @param {TiledImage} image
 * @param {number[]} boxXyxy In the image's pixels.
 */
export function showBox(viewer, image, [left, top, right, bottom], immediately = true) {
  const margin = 0.06 * Math.max(right - left, bottom - top);
  const edges = [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin];
  const [x, y, width, height] = edges.map((px) => px / image.width_px);
  viewer.viewport.fitBounds(new OpenSeadragon.Rect(x, y, width, height), immediately);
}
