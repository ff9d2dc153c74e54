// The selected samples by thread and by time, for the picker and the strip.
import { currentMetric, rowWeights } from "./selection.js";
/** @import { Profile } from "./profile.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Span } from "./selection.js" */

const MOST_LANES = 8;

/** @typedef {{name: string, key: string, all: Float64Array, marked: Float64Array}} Lane weights by bucket */

/**
 * Every choice that has weight in the span, the costliest first.
 * @param {Scene} scene
 * @param {Span | null} span
 */
export function rankThreads({ profile, tree, selection, threadChoices: choices }, span) {
  const metric = currentMetric(profile, selection.metric);
  const { rows } = profile.cells[metric];
  const ofThread = new Float64Array(profile.data.threads.length);
  rowWeights(profile, { ...selection, metric, span }).forEach((weight, row) => {
    if (tree.nodeOfStack[rows.item[row]] >= 0) ofThread[rows.group[row]] += weight;
  });
  const ranked = [...choices.values()].map((choice) => {
    let weight = 0;
    for (const thread of choice.members) weight += ofThread[thread];
    return { choice, weight };
  });
  return { ranked: ranked.sort((a, b) => b.weight - a.weight), whole: ofThread.reduce((a, b) => a + b, 0) };
}

/** @param {Profile} profile */
export function laneKinds({ compares }) {
  return compares ? ["program", "thread name"] : ["program", "process", "thread"];
}

/**
 * The costliest programs, processes or threads among those selected.
 * @param {Scene} scene
 */
function laneChoices(scene) {
  const { lanes } = scene.state;
  if (!laneKinds(scene.profile).includes(lanes)) return [];
  const selected = scene.selection.threads?.members;
  return rankThreads(scene, null)
    .ranked.filter(({ choice, weight }) => weight > 0 && choice.kind === lanes)
    .map(({ choice }) => choice)
    .filter(({ members }) => !selected || [...members].some((thread) => selected.has(thread)))
    .slice(0, MOST_LANES);
}

/**
 * @param {Scene} scene
 * @returns {Lane[]} of which the last may hold all other threads
 */
export function activityLanes(scene) {
  const { profile, tree, selection, marks } = scene;
  const { rows, ticks } = profile.cells[currentMetric(profile, selection.metric)];
  const choices = laneChoices(scene);
  const lanes = [...choices, { name: "others", key: "" }].map(({ name, key }) => {
    return { name, key, all: new Float64Array(profile.bucketCount), marked: new Float64Array(profile.bucketCount) };
  });
  const laneOfThread = profile.data.threads.map((_, thread) => {
    if (selection.threads && !selection.threads.members.has(thread)) return null;
    return lanes.at(choices.findIndex(({ members }) => members.has(thread)));
  });
  const values = selection.bySamples ? ticks.samples : ticks.weights;
  for (let tick = 0; tick < values.length; tick++) {
    const row = ticks.item[tick];
    const lane = laneOfThread[rows.group[row]];
    const node = tree.nodeOfStack[rows.item[row]];
    if (!lane || node < 0) continue;
    lane.all[ticks.group[tick]] += values[tick];
    if (marks?.atOrAbove[node]) lane.marked[ticks.group[tick]] += values[tick];
  }
  return lanes.filter(({ key, all }) => key || !choices.length || all.some(Boolean));
}
