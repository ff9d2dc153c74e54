// Paints activity over time: one lane, or one for each process or thread, all on one scale.
import { formatSeconds } from "../model/format.js";
import { blankCanvas, themeColours } from "./dom.js";
/** @import { Lane } from "../model/activity.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { Span } from "../model/span.js" */

const AXIS_HEIGHT = 16;

/** @param {number} laneCount */
export function laneHeight(laneCount) {
  return Math.max(20, Math.floor(40 / laneCount));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Profile} profile
 * @param {{width: number, y: number}} place
 */
function paintAxis(context, { data, bucketCount }, { width, y }) {
  const lengthNs = bucketCount * data.bucketNs;
  const leastNs = (lengthNs * 70) / width;
  const power = 10 ** Math.floor(Math.log10(leastNs));
  const stepNs = power * ([1, 2, 5].find((factor) => factor * power >= leastNs) ?? 10);
  context.font = "10.5px system-ui, sans-serif";
  for (let mark = Math.ceil(data.fromNs / stepNs); mark * stepNs < data.fromNs + lengthNs; mark++) {
    const x = Math.round(((mark * stepNs - data.fromNs) / lengthNs) * width);
    const text = `${formatSeconds(mark * stepNs)} s`;
    context.fillRect(x, y, 1, 4);
    if (x + 4 + context.measureText(text).width < width) context.fillText(text, x + 4, y + AXIS_HEIGHT / 2 + 1);
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {Lane[]} lanes
 * @param {Span | null} span
 */
export function paintStrip(canvas, { profile, matches }, lanes, span) {
  const width = Math.max(1, canvas.clientWidth);
  const each = laneHeight(lanes.length);
  const height = each * lanes.length;
  const context = blankCanvas(canvas, width, height + AXIS_HEIGHT);
  const theme = themeColours();
  const peak = Math.max(...lanes.map(({ all }) => Math.max(...all)));
  const density = devicePixelRatio;
  /** @type {(bucket: number) => number} on whole device pixels, or seams would show between the bars */
  const edge = (bucket) => Math.round((bucket / profile.bucketCount) * width * density) / density;
  /** @type {(weights: Float64Array, bottom: number, colour: string) => void} */
  const paintBars = (weights, bottom, colour) => {
    context.fillStyle = colour;
    weights.forEach((weight, bucket) => {
      if (!weight) return;
      const bar = Math.max(1, (weight / peak) * (each - 3));
      context.fillRect(edge(bucket), bottom - bar, Math.max(0.5, edge(bucket + 1) - edge(bucket)), bar);
    });
  };
  lanes.forEach(({ all, marked }, lane) => {
    context.fillStyle = theme.muted;
    context.fillRect(0, (lane + 1) * each - 1, width, 1);
    paintBars(all, (lane + 1) * each, theme.activity);
    paintBars(marked, (lane + 1) * each, matches ? theme.match : theme.accent);
  });
  context.fillStyle = theme.faint;
  paintAxis(context, profile, { width, y: height });
  if (!span) return;
  const [left, right] = [edge(span.first), edge(span.end)];
  context.globalAlpha = 0.62;
  context.fillStyle = theme.paper;
  context.fillRect(0, 0, left, height);
  context.fillRect(right, 0, width - right, height);
  context.globalAlpha = 1;
  context.strokeStyle = theme.accent;
  context.strokeRect(left + 0.5, 0.5, Math.max(1, right - left - 1), height - 1);
  context.fillStyle = theme.accent;
  for (const x of [left, right]) context.fillRect(x - 2, height / 2 - 8, 4, 16);
}
