// Which samples count: those of one metric, some threads, a label and a span of time.
import { parseSpan } from "./span.js";
/** @import { State } from "./address.js" */
/** @import { Data, Metric, Profile } from "./profile.js" */
/** @import { Span } from "./span.js" */
/** @import { ThreadChoice } from "./threads.js" */
/** @import { Tree } from "./tree.js" */

/**
 * @typedef {object} Choice
 * @property {number} metric
 * @property {boolean} bySamples
 * @property {ThreadChoice | null} threads
 * @property {ThreadChoice | null} label
 * @property {Set<number> | null} members the threads that are of both; null: all
 * @property {Span | null} span null: all
 */

/**
 * @param {Metric | undefined} metric
 * @param {boolean} bySamples
 */
export function metricLabel(metric, bySamples) {
  return `${metric?.name}${metric?.isBase ? " (base)" : ""}${bySamples ? ", samples" : ""}`;
}

/** @param {Data} data */
export function metricChoices({ metrics, view }) {
  return metrics.flatMap((described, metric) => {
    const hasSamples = described.countsSamples || (metric === view.metric && view.bySamples);
    const ways = hasSamples ? [false, true] : [false];
    return ways.map((bySamples) => ({ label: metricLabel(described, bySamples), metric, bySamples }));
  });
}

/**
 * The base of a comparison is not timed, so while it sets the widths a span is of the current profile.
 * @param {Profile} profile
 * @param {number} metric
 */
export function currentMetric({ data }, metric) {
  return data.metrics[metric].isBase ? data.metrics.findIndex(({ base }) => base === metric) : metric;
}

/**
 * @param {Profile} profile
 * @param {Map<string, ThreadChoice>} choices
 * @param {State} state
 * @returns {Choice}
 */
export function parseSelection(profile, choices, state) {
  const { data } = profile;
  const { metric, bySamples } = metricChoices(data).find((choice) => choice.label === state.metric) ?? data.view;
  const isTimed = profile.cells[currentMetric(profile, metric)].ticks.item.length > 0;
  const span = isTimed ? parseSpan(profile, state.time) : null;
  const [threads, label] = [state.threads, state.label].map((key) => choices.get(key) ?? null);
  const narrowest = threads ?? label;
  const members = narrowest && new Set([...narrowest.members].filter((thread) => !label || label.members.has(thread)));
  return { metric, bySamples, threads, label, members, span };
}

/**
 * The weight of each of the metric's rows in the span, whatever its thread. A metric without times stays whole.
 * @param {Profile} profile
 * @param {Choice} selection
 */
function rowWeights(profile, { metric, bySamples, span }) {
  const { rows, ticks } = profile.cells[metric];
  if (!span || !ticks.item.length) return bySamples ? rows.samples : rows.weights;
  const sums = new Float64Array(rows.item.length);
  const values = bySamples ? ticks.samples : ticks.weights;
  for (let tick = 0; tick < values.length && ticks.group[tick] < span.end; tick++) {
    if (ticks.group[tick] >= span.first) sums[ticks.item[tick]] += values[tick];
  }
  return sums;
}

/** The selected weights over a tree. It holds running sums, so that a subtree weighs one subtraction. */
export class Column {
  /**
   * @param {Profile} profile
   * @param {Tree} tree
   * @param {Choice} selection
   */
  constructor(profile, tree, selection) {
    const { rows } = profile.cells[selection.metric];
    const weights = rowWeights(profile, selection);
    const { members } = selection;
    const sums = new Float64Array(tree.fn.length + 1);
    /** By node of the profile's stacks. */
    this.ofStack = new Float64Array(tree.nodeOfStack.length);
    this.ofThread = new Float64Array(profile.data.threads.length);
    for (let row = 0; row < weights.length; row++) {
      const node = tree.nodeOfStack[rows.item[row]];
      if (node < 0 || (members && !members.has(rows.group[row]))) continue;
      sums[node + 1] += weights[row];
      this.ofStack[rows.item[row]] += weights[row];
      this.ofThread[rows.group[row]] += weights[row];
    }
    for (let node = 1; node < sums.length; node++) sums[node] += sums[node - 1];
    this.sums = sums;
    this.end = tree.end;
    /** Applied last, so that the sums stay whole numbers and nothing is left over where they cancel. */
    this.scale = 1;
  }

  /** @param {number} node */
  self(node) {
    return (this.sums[node + 1] - this.sums[node]) * this.scale;
  }

  /** @param {number} node */
  total(node) {
    return (this.sums[this.end[node]] - this.sums[node]) * this.scale;
  }
}
