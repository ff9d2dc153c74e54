// What the chosen metric, threads and colouring make of a frame: its width, its colour and its figures.
"use strict";

/**
 * @typedef {object} Choice
 * @property {number} metric
 * @property {boolean} bySamples
 * @property {Set<number> | null} threads null: all
 * @property {string} colouring "kind", "change" or "ipc"
 */

const COUNT_FORMAT = new Intl.NumberFormat("en-US");

/**
 * @param {number} weight
 * @param {string} unit
 */
function formatAmount(weight, unit) {
  if (unit === "count") return COUNT_FORMAT.format(weight);
  if (unit !== "nanoseconds") return `${COUNT_FORMAT.format(weight)} ${unit}`;
  const units = ["ns", "µs", "ms", "s"];
  let step = 0;
  for (; step + 1 < units.length && weight >= 1000; step++) weight /= 1000;
  return `${weight.toFixed(step ? 2 : 0)} ${units[step]}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function formatShare(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(2)}%`;
}

/**
 * @param {number} base
 * @param {number} current
 */
function formatChange(base, current) {
  if (!base) return "new";
  if (!current) return "gone";
  return `${current < base ? "" : "+"}${(100 * (current / base - 1)).toFixed(1)}%`;
}

class Lens {
  /**
   * @param {Profile} profile
   * @param {Choice} choice
   */
  constructor(profile, choice) {
    const { metrics, ipc } = profile.data;
    /** @type {(metric: number, bySamples: boolean) => Column} */
    const column = (metric, bySamples) => new Column(profile, { metric, bySamples, threads: choice.threads });
    const metric = metrics[choice.metric];

    this.profile = profile;
    this.unit = choice.bySamples ? "samples" : metric.unit;
    this.widths = column(choice.metric, choice.bySamples);
    this.samples = metric.countsSamples && !choice.bySamples ? column(choice.metric, true) : null;

    const current = metric.isBase ? metrics.findIndex(({ base }) => base === choice.metric) : choice.metric;
    const base = metrics[current]?.base ?? -1;
    this.comparison =
      base < 0 ? null : { base: column(base, choice.bySamples), current: column(current, choice.bySamples) };
    this.ipc = ipc ? { cycles: column(ipc.cycles, false), instructions: column(ipc.instructions, false) } : null;
    this.colouring = choice.colouring === "change" && !this.comparison ? "kind" : choice.colouring;
  }

  /**
   * NaN where no cycles were counted.
   * @param {Graph} graph
   * @param {Frame} frame
   */
  instructionsPerCycle(graph, frame) {
    const cycles = this.ipc ? graph.total(frame, this.ipc.cycles) : 0;
    return this.ipc && cycles ? graph.total(frame, this.ipc.instructions) / cycles : NaN;
  }

  /** @param {number} badness from -1 to 1; beyond that it is clamped */
  scaleColour(badness) {
    const { scale } = this.profile.data;
    const middle = (scale.length - 1) / 2;
    return scale[Math.round(middle + middle * Math.max(-1, Math.min(1, badness)))];
  }

  /**
   * @param {Graph} graph
   * @param {Frame} frame
   */
  colour(graph, frame) {
    if (this.colouring === "change" && this.comparison) {
      const base = graph.total(frame, this.comparison.base);
      const current = graph.total(frame, this.comparison.current);
      return this.scaleColour(base === current ? 0 : (2 * (current - base)) / (current + base));
    }
    if (this.colouring === "ipc") {
      const ipc = this.instructionsPerCycle(graph, frame);
      return Number.isNaN(ipc) ? this.profile.data.rootColour : this.scaleColour(-Math.log2(ipc) / 2);
    }
    return this.profile.captions[frame.caption].colour;
  }

  /** @returns {{word?: string, colour?: string}[]} */
  legend() {
    const { legend, scale, ipc } = this.profile.data;
    const swatches = scale.map((colour) => ({ colour }));
    if (this.colouring === "change") return [{ word: "shrank" }, ...swatches, { word: "grew" }];
    if (this.colouring === "ipc") {
      const caveat = ipc?.grouped ? [] : [{ word: "(rough: cycles and instructions were not read as one group)" }];
      return [{ word: "IPC ≤ 0.25" }, ...swatches.reverse(), { word: "≥ 4" }, ...caveat];
    }
    return legend.flatMap(([word, colour]) => [{ colour }, { word }]);
  }

  /**
   * @param {Graph} graph
   * @param {Frame} frame
   * @returns {[name: string, amount: string, share: string][]}
   */
  figures(graph, frame) {
    /** @type {[string, string, string][]} */
    const rows = [];
    const self = graph.self(frame, this.widths);
    rows.push(["Total", formatAmount(frame.width, this.unit), formatShare(frame.width, graph.root.width)]);
    rows.push(["Self", formatAmount(self, this.unit), formatShare(self, graph.root.width)]);
    if (this.samples) rows.push(["Samples", formatAmount(graph.total(frame, this.samples), "count"), ""]);
    if (this.comparison) {
      const base = graph.total(frame, this.comparison.base);
      const current = graph.total(frame, this.comparison.current);
      const amounts = `${formatAmount(base, this.unit)} → ${formatAmount(current, this.unit)}`;
      rows.push(["Change", amounts, formatChange(base, current)]);
    }
    const ipc = this.instructionsPerCycle(graph, frame);
    if (!Number.isNaN(ipc)) rows.push(["IPC", ipc.toFixed(2), ""]);
    return rows;
  }
}
