// Every figure of the selected samples: the chosen metric, the base that it is compared with, and IPC.
import { functionCosts } from "./costs.js";
import { formatAmount, formatChange, formatShare } from "./format.js";
import { Column, currentMetric } from "./selection.js";
/** @import { Costs } from "./costs.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Choice } from "./selection.js" */
/** @import { Tree } from "./tree.js" */

/** @typedef {{column: Column, costs: Costs, whole: number}} Measure */

export class Lens {
  /**
   * @param {Profile} profile
   * @param {Tree} tree
   * @param {Choice} selection
   * @param {boolean} hasSteps
   */
  constructor(profile, tree, selection, hasSteps) {
    const { metrics, ipc, baseScale, view, margins, runs } = profile.data;
    const { metric, bySamples, span } = selection;
    /** @type {(id: number, samples: boolean, whole?: number) => Measure} */
    const measure = (id, samples, whole) => {
      const column = new Column(profile, tree, { ...selection, metric: id, bySamples: samples });
      if (whole && column.total(0)) column.scale = whole / column.total(0);
      const costs = functionCosts(profile.functions, tree, column, metrics[id].sleeps);
      return { column, costs, whole: column.total(0) };
    };
    const current = currentMetric(profile, metric);
    const base = metrics[current].base;

    this.unit = bySamples ? "samples" : metrics[metric].unit;
    /** The sides of a comparison need not have as many runs, so its amounts are means. */
    this.runs = margins ? runs : 1;
    this.isOpeningMetric = current === view.metric && bySamples === view.bySamples;
    /** These are the samples that perfconv judged. The page does not hold the runs, so it can judge no others. */
    this.isWhole = this.isOpeningMetric && !hasSteps && !span && !selection.members;
    this.margins = margins && this.isWhole ? profile.margins : null;
    this.now = measure(current, bySamples);
    /** The base has no times, and a span is no match for all of it: only their shares can be compared. */
    this.isScaled = baseScale > 0 || span !== null;
    this.base = base < 0 ? null : measure(base, bySamples, this.isScaled ? this.now.whole : 0);
    /** What sets the widths. */
    this.shown = metric === base && this.base ? this.base : this.now;
    const hasSamples = metrics[metric].countsSamples && !bySamples && metric === current;
    this.samples = hasSamples ? new Column(profile, tree, { ...selection, bySamples: true }) : null;
    const hasIpc = ipc && (!span || profile.cells[ipc.cycles].ticks.item.length > 0);
    this.ipc = hasIpc ? { cycles: measure(ipc.cycles, false), instructions: measure(ipc.instructions, false) } : null;
  }

  /**
   * The measure that is shown, unless only the other side of a comparison has the function.
   * @param {number} fn
   */
  measureWith(fn) {
    return [this.shown, this.now, this.base].find((measure) => measure?.costs.total[fn]) ?? this.shown;
  }

  /** @param {number} weight */
  amount(weight) {
    return formatAmount(weight / this.runs, this.unit);
  }

  /** @param {number} weight */
  share(weight) {
    return formatShare(weight, this.shown.whole);
  }

  /**
   * Scaling leaves crumbs where nothing changed.
   * @param {(measure: Measure) => number} read
   */
  change(read) {
    const change = this.base ? read(this.now) - read(this.base) : 0;
    return Math.abs(change) < 1e-13 * this.now.whole ? 0 : change;
  }

  /** @param {number} change */
  changeShare(change) {
    return formatChange(change, this.base?.whole ?? 0);
  }

  /**
   * How far chance alone moves a function's change; 0 if that is not known.
   * @param {number} fn
   * @param {keyof Costs} cost
   */
  margin(fn, cost) {
    return this.margins?.get(fn)?.[cost] ?? 0;
  }

  /** @param {number} margin */
  marginShare(margin) {
    return `±${formatShare(margin, this.base?.whole ?? 0)}`;
  }

  /**
   * NaN where no cycles were counted.
   * @param {(measure: Measure) => number} read
   */
  instructionsPerCycle(read) {
    const cycles = this.ipc ? read(this.ipc.cycles) : 0;
    return this.ipc && cycles ? read(this.ipc.instructions) / cycles : NaN;
  }
}
