// Numbers as people read them. They round as the text report's do.

export const COUNT_FORMAT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/**
 * Like C's printf, and unlike toFixed, this rounds an exact half to the even digit.
 * @param {number} value
 */
function twoDecimals(value) {
  const isHalf = Number.isInteger(value * 8) && !Number.isInteger(value * 4);
  return (isHalf ? Math.round(value * 50) / 50 : value).toFixed(2);
}

/**
 * @param {number} weight
 * @param {string} unit
 */
export function formatAmount(weight, unit) {
  if (unit === "count") return COUNT_FORMAT.format(weight);
  if (unit !== "nanoseconds") return `${COUNT_FORMAT.format(weight)} ${unit}`;
  const units = ["ns", "µs", "ms", "s"];
  let step = 0;
  for (; step + 1 < units.length && weight >= 1000; step++) weight /= 1000;
  return `${step ? twoDecimals(weight) : weight.toFixed(0)} ${units[step]}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  return `${twoDecimals(whole ? (100 * part) / whole : 0)}%`;
}

/**
 * As a share of the whole base.
 * @param {number} change
 * @param {number} whole
 */
export function formatChange(change, whole) {
  if (!whole && change) return "new";
  return `${change < 0 ? "-" : "+"}${formatShare(Math.abs(change), whole)}`;
}

/** @param {number} ratio */
export function formatRatio(ratio) {
  return Number.isFinite(ratio) ? twoDecimals(ratio) : "-";
}

/**
 * A number that --time accepts.
 * @param {number} ns
 */
export function formatSeconds(ns) {
  return (ns / 1e9).toFixed(9).replace(/\.?0+$/, "");
}
