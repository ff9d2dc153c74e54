// A span of time: as the address holds it, and as a reader types it.
import { formatSeconds } from "./format.js";
/** @import { Data, Profile } from "./profile.js" */

/** @typedef {{first: number, end: number}} Span in buckets */

const SECONDS_IN = new Map([["", 1], ["s", 1], ["ms", 1e-3], ["us", 1e-6], ["µs", 1e-6], ["μs", 1e-6], ["ns", 1e-9], ["min", 60]]);

/**
 * @param {Data} data
 * @param {number} bucket
 */
export function bucketSeconds({ fromNs, bucketNs }, bucket) {
  return formatSeconds(fromNs + bucket * bucketNs);
}

/**
 * The whole buckets nearest to two times in seconds, and one at least.
 * @param {Profile} profile
 * @param {number[]} times
 * @returns {Span | null}
 */
function nearestSpan({ data, bucketCount }, times) {
  const [from, to] = times.map((time) => Math.round((time * 1e9 - data.fromNs) / data.bucketNs));
  if (!(from <= to) || !bucketCount) return null;
  const first = Math.max(0, Math.min(from, bucketCount - 1));
  return { first, end: Math.max(first + 1, Math.min(to, bucketCount)) };
}

/**
 * @param {Profile} profile
 * @param {string} text "FROM,TO"
 */
export function parseSpan(profile, text) {
  return nearestSpan(profile, text.split(",").map(parseFloat));
}

/**
 * "" for all of the time.
 * @param {Profile} profile
 * @param {Span | null} span
 */
export function formatSpan({ data, bucketCount }, span) {
  if (!span || span.end - span.first >= bucketCount) return "";
  return `${bucketSeconds(data, span.first)},${bucketSeconds(data, span.end)}`;
}

/**
 * In seconds, or NaN. A comma is a decimal point, but "1,250" could be read in two ways.
 * @param {string} text
 */
function readTime(text) {
  const [, number = "", unit] = /^(\d+[.,]?\d*|[.,]\d+) *(\D*)$/.exec(text.toLowerCase()) ?? [];
  if (/^[1-9]\d{0,2},\d{3}$/.test(number)) return NaN;
  return parseFloat(number.replace(",", ".")) * (SECONDS_IN.get(unit) ?? NaN);
}

/**
 * The span between two typed times, or what is wrong with them. As with --time, an empty end is the recording's.
 * @param {Profile} profile
 * @param {string[]} typed
 * @returns {Span | string}
 */
export function readTypedSpan(profile, typed) {
  const texts = typed.map((text) => text.trim());
  const [start, end] = [0, profile.bucketCount].map((bucket) => Number(bucketSeconds(profile.data, bucket)));
  const times = texts.map((text, side) => (text ? readTime(text) : [start, end][side]));
  const unread = times.findIndex(Number.isNaN);
  if (unread >= 0) return `“${texts[unread]}” is not a time such as 0.7 or 700ms`;
  if (times[0] >= end || times[1] <= start) return `The samples run from ${start} to ${end} s`;
  return (times[0] < times[1] && nearestSpan(profile, times)) || "The start must come before the end";
}
