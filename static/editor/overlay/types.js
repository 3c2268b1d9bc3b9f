/**
 * The shapes of rings as the API sends them. Points are in the pixels of the uploaded image,
 * with whole numbers at pixel centres.
 *
 * @typedef {[number, number]} Point (x, y)
 *
 * @typedef {"pith" | "year_end" | "false_ring" | "earlywood_end"} BoundaryKind
 *
 * @typedef {object} Boundary A closed polygon. Never changed in place: drawings are cached by it.
 * @property {string} id
 * @property {BoundaryKind} kind
 * @property {Point[]} points_xy
 * @property {number[]} confidence 0 to 1, for the arc that leaves each point
 * @property {boolean[]} estimated whether the arc that leaves each point was not seen
 *
 * @typedef {object} Year
 * @property {string} id
 * @property {string | null} boundary_id null for a wholly absent year
 * @property {boolean} uncertain
 * @property {boolean} incomplete
 * @property {boolean} unmeasurable
 *
 * @typedef {object} RingSet
 * @property {Point} pith_xy
 * @property {Boundary[]} boundaries innermost first
 * @property {Year[]} years innermost first
 * @property {boolean} pith_present
 * @property {boolean} last_ring_present
 *
 * @typedef {object} View What the canvas shows: screen = image * scale + offset, in CSS pixels.
 * @property {number} scale
 * @property {number} offsetX
 * @property {number} offsetY
 * @property {number} width
 * @property {number} height
 */
export {};
