// The frames of a graph, top-down or inverted. A tree has millions of nodes and a screen shows a few thousand,
// so a frame is made only when its parent is wide enough to be drawn.
"use strict";

/** One metric over the chosen threads. It holds running sums, so that a subtree weighs one subtraction. */
class Column {
  /**
   * @param {Profile} profile
   * @param {{metric: number, bySamples: boolean, threads: Set<number> | null}} choice
   */
  constructor(profile, { metric, bySamples, threads }) {
    const sums = new Float64Array(profile.tree.caption.length + 1);
    for (const series of profile.series) {
      if (series.metric !== metric || (threads && !threads.has(series.thread))) continue;
      const values = bySamples ? series.samples : series.weights;
      for (let row = 0; row < values.length; row++) sums[series.nodes[row] + 1] += values[row];
    }
    for (let node = 1; node < sums.length; node++) sums[node] += sums[node - 1];
    this.sums = sums;
  }

  /**
   * The self weights of a range of nodes.
   * @param {number} first
   * @param {number} end
   */
  between(first, end) {
    return this.sums[end] - this.sums[first];
  }
}

/**
 * @typedef {object} Frame
 * @property {number} caption
 * @property {Frame | null} parent
 * @property {number} depth
 * @property {number} start the weight to its left
 * @property {number} width its weight
 * @property {number} first with `end`, a range of nodes, or of stacks in an inverted graph
 * @property {number} end
 * @property {Frame[]} [children]
 */

/** @typedef {TopDownGraph | InvertedGraph} Graph */

/**
 * @param {Frame | null} parent
 * @param {{caption: number, first: number, end: number, width: number}} content
 * @returns {Frame}
 */
function addFrame(parent, { caption, first, end, width }) {
  const left = parent?.children?.at(-1);
  const start = left ? left.start + left.width : (parent?.start ?? 0);
  const frame = { caption, parent, depth: parent ? parent.depth + 1 : 0, start, width, first, end, children: undefined };
  parent?.children?.push(frame);
  return frame;
}

class TopDownGraph {
  /**
   * @param {Tree} tree
   * @param {Column} widths
   */
  constructor(tree, widths) {
    this.tree = tree;
    this.widths = widths;
    const end = tree.caption.length;
    this.root = addFrame(null, { caption: tree.caption[0], first: 0, end, width: widths.between(0, end) });
  }

  /** @param {Frame} frame */
  children(frame) {
    if (frame.children) return frame.children;
    frame.children = [];
    for (let first = frame.first + 1; first < frame.end; first = this.tree.end[first]) {
      const end = this.tree.end[first];
      const width = this.widths.between(first, end);
      if (width > 0) addFrame(frame, { caption: this.tree.caption[first], first, end, width });
    }
    return frame.children;
  }

  /**
   * @param {Frame} frame
   * @param {Column} column
   */
  total(frame, column) {
    return column.between(frame.first, frame.end);
  }

  /**
   * @param {Frame} frame
   * @param {Column} column
   */
  self(frame, column) {
    return column.between(frame.first, frame.first + 1);
  }
}

/**
 * Leaves first. A frame is a range of stacks; making its children sorts that range by the next caller, in place.
 */
class InvertedGraph {
  /**
   * @param {Profile} profile
   * @param {Column} widths
   */
  constructor({ tree, series }, widths) {
    this.tree = tree;
    this.widths = widths;
    const isLeaf = new Uint8Array(tree.caption.length);
    for (const { nodes } of series) for (const node of nodes) isLeaf[node] = 1;
    const leaves = [];
    for (let node = 0; node < isLeaf.length; node++) if (isLeaf[node]) leaves.push(node);
    /** The node at which each stack ends. */
    this.leaves = Uint32Array.from(leaves);
    /** Its innermost node that is in no frame yet, or the root once there is none. */
    this.callers = this.leaves.slice();
    const width = widths.between(0, tree.caption.length);
    this.root = addFrame(null, { caption: tree.caption[0], first: 0, end: leaves.length, width });
  }

  /** @param {Frame} frame */
  children(frame) {
    if (frame.children) return frame.children;
    frame.children = [];
    let first = frame.first;
    for (const [caption, end] of this.sortByCaller(frame)) {
      const width = this.total({ first, end }, this.widths);
      if (width > 0 && caption !== this.root.caption) addFrame(frame, { caption, first, end, width });
      first = end;
    }
    return frame.children;
  }

  /**
   * A counting sort, which also moves each stack on by one caller.
   * @param {Frame} frame
   * @returns {[caption: number, end: number][]}
   */
  sortByCaller({ first, end }) {
    const leaves = this.leaves.slice(first, end);
    const callers = this.callers.slice(first, end);
    /** @type {Map<number, {count: number, next: number}>} */
    const runs = new Map();
    const runOfStack = Array.from(callers, (caller) => {
      const caption = this.tree.caption[caller];
      let run = runs.get(caption);
      if (!run) runs.set(caption, (run = { count: 0, next: 0 }));
      run.count++;
      return run;
    });
    const sorted = [...runs].sort(([a], [b]) => a - b);
    for (const [, run] of sorted) {
      run.next = first;
      first += run.count;
    }
    runOfStack.forEach((run, stack) => {
      this.leaves[run.next] = leaves[stack];
      this.callers[run.next++] = this.tree.parent[callers[stack]];
    });
    return sorted.map(([caption, run]) => [caption, run.next]);
  }

  /**
   * @param {{first: number, end: number}} frame
   * @param {Column} column
   */
  total({ first, end }, column) {
    let sum = 0;
    for (let stack = first; stack < end; stack++) sum += column.between(this.leaves[stack], this.leaves[stack] + 1);
    return sum;
  }

  /**
   * Only the first row holds leaves: below it, the weight was spent in a callee.
   * @param {Frame} frame
   * @param {Column} column
   */
  self(frame, column) {
    return frame.depth === 1 ? this.total(frame, column) : 0;
  }
}

/**
 * The frames from the root down to this one.
 * @param {Frame} frame
 */
function pathTo(frame) {
  const path = [frame];
  for (let above = frame.parent; above; above = above.parent) path.push(above);
  return path.reverse();
}

/**
 * The frame of `graph` that has the same path as one of another graph, or as much of that path as there is.
 * @param {Graph} graph
 * @param {Frame} other
 */
function counterpart(graph, other) {
  let frame = graph.root;
  for (const { caption } of pathTo(other).slice(1)) {
    const child = graph.children(frame).find((candidate) => candidate.caption === caption);
    if (!child) break;
    frame = child;
  }
  return frame;
}

/**
 * The weight of the stacks that hold a matching caption, each counted once.
 * @param {Tree} tree
 * @param {Column} column
 * @param {Uint8Array} matches by caption
 */
function matchedWeight(tree, column, matches) {
  let weight = 0;
  for (let node = 1; node < tree.caption.length; ) {
    if (matches[tree.caption[node]]) {
      weight += column.between(node, tree.end[node]);
      node = tree.end[node];
    } else {
      node++;
    }
  }
  return weight;
}
