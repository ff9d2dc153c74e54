// Which samples count: those of one metric, some threads and a span of time.
import { formatSeconds } from "./format.js";
/** @import { State } from "./address.js" */
/** @import { Data, Metric, Profile } from "./profile.js" */
/** @import { Tree } from "./tree.js" */

/** @typedef {{first: number, end: number}} Span in buckets */

/**
 * @typedef {object} Choice
 * @property {number} metric
 * @property {boolean} bySamples
 * @property {ThreadChoice | null} threads null: all
 * @property {Span | null} span null: all
 */

/** @typedef {{key: string, kind: string, name: string, members: Set<number>}} ThreadChoice */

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
 * Every set of threads that can be chosen, by key. Ids differ from run to run, so a comparison offers names alone.
 * @param {Profile} profile
 */
export function threadChoices({ data, compares }) {
  /** @type {Map<string, ThreadChoice>} */
  const choices = new Map();
  data.threads.forEach(([comm, pid, tid], thread) => {
    /** @type {(key: string, kind: string, name: string) => void} */
    const join = (key, kind, name) => {
      if (!choices.has(key)) choices.set(key, { key, kind, name, members: new Set() });
      choices.get(key)?.members.add(thread);
    };
    const name = comm || "[unknown]";
    const program = data.programs[thread] || name;
    join(`program:${program}`, "program", program);
    join(`comm:${name}`, "thread name", name);
    if (!compares && pid >= 0) join(`pid:${pid}`, "process", `${program} ${pid}`);
    if (!compares && tid >= 0) join(`tid:${tid}`, "thread", `${name} ${pid}/${tid}`);
  });
  return choices;
}

/**
 * @param {Data} data
 * @param {number} bucket
 */
export function bucketSeconds({ fromNs, bucketNs }, bucket) {
  return formatSeconds(fromNs + bucket * bucketNs);
}

/**
 * The whole buckets nearest to "FROM,TO", and one at least.
 * @param {Profile} profile
 * @param {string} text
 * @returns {Span | null}
 */
export function parseSpan({ data, bucketCount }, text) {
  const [from, to] = text.split(",").map((time) => Math.round((parseFloat(time) * 1e9 - data.fromNs) / data.bucketNs));
  if (!(from <= to) || !bucketCount) return null;
  const first = Math.max(0, Math.min(from, bucketCount - 1));
  return { first, end: Math.max(first + 1, Math.min(to, bucketCount)) };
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
 * @param {Map<string, ThreadChoice>} threads
 * @param {State} state
 * @returns {Choice}
 */
export function parseSelection(profile, threads, state) {
  const { data } = profile;
  const { metric, bySamples } = metricChoices(data).find(({ label }) => label === state.metric) ?? data.view;
  const isTimed = profile.cells[currentMetric(profile, metric)].ticks.item.length > 0;
  const span = isTimed ? parseSpan(profile, state.time) : null;
  return { metric, bySamples, threads: threads.get(state.threads) ?? null, span };
}

/**
 * The weight of each of the metric's rows in the span, whatever its thread. A metric without times stays whole.
 * @param {Profile} profile
 * @param {Choice} selection
 */
export function rowWeights(profile, { metric, bySamples, span }) {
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
    const members = selection.threads?.members;
    const sums = new Float64Array(tree.fn.length + 1);
    /** By node of the profile's stacks. */
    this.ofStack = new Float64Array(tree.nodeOfStack.length);
    for (let row = 0; row < weights.length; row++) {
      const node = tree.nodeOfStack[rows.item[row]];
      if (node < 0 || (members && !members.has(rows.group[row]))) continue;
      sums[node + 1] += weights[row];
      this.ofStack[rows.item[row]] += weights[row];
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
