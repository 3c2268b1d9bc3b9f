// From what a person types to millimetres a pixel.
import { Refusal } from "./edits.js";

/** @type {Record<string, number>} */
export const MM_PER_UNIT = { mm: 1, cm: 10, µm: 0.001, in: 25.4 };

/** @type {Record<string, (value: number) => number>} */
export const RESOLUTIONS = {
  "mm per pixel": (value) => value,
  "µm per pixel": (value) => value / 1000,
  "pixels per mm": (value) => 1 / value,
  DPI: (value) => 25.4 / value,
};

/**
 * A positive number, with a decimal point or a decimal comma.
 * @param {string} text
 */
export function parseAmount(text) {
  const compact = text.replace(/\s/g, "");
  if (/^[1-9]\d{0,2},\d{3}$/.test(compact)) {
    const [whole, decimal] = [compact.replace(",", ""), compact.replace(",", ".")];
    throw new Refusal(`Is that ${whole} or ${decimal}? Type it in one of those ways.`);
  }
  const amount = /^\d*[.,]?\d+(e-?\d+)?$/i.test(compact) ? Number(compact.replace(",", ".")) : 0;
  if (!(amount > 0)) throw new Refusal("Type a number above 0.");
  return amount;
}

/** @param {number} mmPerPx @param {number[]} plausible The least and the most. */
export function checkedScale(mmPerPx, [least, most]) {
  if (mmPerPx >= least && mmPerPx <= most) return mmPerPx;
  throw new Refusal(`That would make a pixel ${mmPerPx.toPrecision(4)} mm wide. Check the unit.`);
}
