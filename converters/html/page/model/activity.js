// The selected samples by thread and by time, for the picker and the strip.
import { Column, currentMetric } from "./selection.js";
import { labelKinds } from "./threads.js";
/** @import { Profile } from "./profile.js" */
/** @import { Scene } from "./scene.js" */

const MOST_LANES = 8;

/** @typedef {{name: string, key: string, all: Float64Array, marked: Float64Array}} Lane weights by bucket */

/**
 * Every choice with its weight in the span, the costliest first.
 * @param {Scene} scene
 * @param {Set<number> | null} members the threads that count; null: all
 */
export function rankThreads({ profile, tree, selection, threadChoices: choices }, members) {
  const { ofThread } = new Column(profile, tree, { ...selection, metric: currentMetric(profile, selection.metric), members });
  const ranked = [...choices.values()].map((choice) => {
    let weight = 0;
    for (const thread of choice.members) weight += ofThread[thread];
    return { choice, weight };
  });
  return { ranked: ranked.sort((a, b) => b.weight - a.weight), whole: ofThread.reduce((a, b) => a + b, 0) };
}

/** @param {Profile} profile */
export function laneKinds({ data, compares }) {
  return [...(compares ? ["program", "thread name"] : ["program", "process", "thread"]), ...labelKinds(data)];
}

/**
 * The programs, processes, threads or labels that cost most in the selection.
 * @param {Scene} scene
 */
function laneChoices(scene) {
  const { lanes } = scene.state;
  if (!laneKinds(scene.profile).includes(lanes)) return [];
  return rankThreads(scene, scene.selection.members)
    .ranked.filter(({ choice, weight }) => weight > 0 && choice.kind === lanes)
    .map(({ choice }) => choice)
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
    if (selection.members && !selection.members.has(thread)) return null;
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
