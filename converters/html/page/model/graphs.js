// The frames of a graph, towards callees or towards callers. A tree may have millions of nodes and a screen shows a
// few thousand, so a frame is made only when its parent is wide enough to be drawn.
import { totalOfNodes } from "./calls.js";
import { isCode } from "./functions.js";
/** @import { Functions } from "./functions.js" */
/** @import { Column } from "./selection.js" */
/** @import { Tree } from "./tree.js" */

/**
 * @typedef {object} Frame
 * @property {number} fn
 * @property {Frame | null} parent
 * @property {number} depth
 * @property {number} start the weight to its left
 * @property {number} width its weight
 * @property {number[]} nodes whose weight it has
 * @property {number[]} callers towards callers: for each of `nodes`, the node that comes next
 * @property {Frame[] | null} children
 */

/** @typedef {CalleeGraph | CallerGraph} Graph */

/**
 * @param {number} fn
 * @param {Frame | null} parent
 * @returns {Frame}
 */
function newFrame(fn, parent) {
  return { fn, parent, depth: parent ? parent.depth + 1 : 0, start: 0, width: 0, nodes: [], callers: [], children: null };
}

/**
 * @param {Map<number, Frame>} children
 * @param {Frame} parent
 * @param {number} fn
 */
function childFor(children, parent, fn) {
  let child = children.get(fn);
  if (!child) children.set(fn, (child = newFrame(fn, parent)));
  return child;
}

/**
 * @param {Graph} graph
 * @param {Frame} frame
 * @returns {Frame[]} those that have a width, by name
 */
export function childrenOf(graph, frame) {
  if (frame.children) return frame.children;
  let start = frame.start;
  frame.children = [];
  for (const child of [...graph.split(frame).values()].sort((a, b) => a.fn - b.fn)) {
    child.start = start;
    start += child.width = graph.total(child, graph.widths);
    if (child.width > 0) frame.children.push(child);
  }
  return frame.children;
}

/**
 * All that the nodes of one function call, merged. From the tree's root, that is the usual flame graph. Where the
 * function recurses, a stack counts from its innermost call, so that a callee is in the first row however deep it was.
 */
export class CalleeGraph {
  /**
   * @param {Tree} tree
   * @param {Column} widths
   * @param {{fn: number, nodes: number[]}} top
   */
  constructor(tree, widths, { fn, nodes }) {
    this.tree = tree;
    this.widths = widths;
    this.recurses = nodes.some((node, index) => nodes[index + 1] < tree.end[node]);
    /** @type {Map<Column, Float64Array>} */
    this.totals = new Map();
    /** @type {Frame} */
    this.root = { ...newFrame(fn, null), nodes };
    this.root.width = this.total(this.root, widths);
  }

  /** @param {Frame} frame */
  split(frame) {
    const { fn, end } = this.tree;
    /** @type {Map<number, Frame>} */
    const children = new Map();
    for (const node of frame.nodes) {
      for (let child = node + 1; child < end[node]; child = end[child]) {
        if (fn[child] !== this.root.fn) childFor(children, frame, fn[child]).nodes.push(child);
      }
    }
    return children;
  }

  /**
   * @param {Frame} frame
   * @param {Column} column
   */
  total({ nodes }, column) {
    if (!this.recurses) return totalOfNodes(nodes, column);
    const totals = this.innermostTotals(column);
    return nodes.reduce((sum, node) => sum + totals[node], 0);
  }

  /**
   * By node, its total without the stacks that come to the root's function again.
   * @param {Column} column
   */
  innermostTotals(column) {
    let totals = this.totals.get(column);
    if (totals) return totals;
    const { fn, parent } = this.tree;
    this.totals.set(column, (totals = new Float64Array(fn.length)));
    for (let node = fn.length - 1; node > 0; node--) {
      totals[node] += column.self(node);
      if (fn[node] !== this.root.fn) totals[parent[node]] += totals[node];
    }
    return totals;
  }
}

/** The paths that lead to some nodes, merged: by their self cost that is the inverted graph. */
export class CallerGraph {
  /**
   * @param {Tree} tree
   * @param {Column} widths
   * @param {{fn: number, nodes: number[]}} top
   * @param {"self" | "total"} cost
   */
  constructor(tree, widths, { fn, nodes }, cost) {
    this.tree = tree;
    this.widths = widths;
    this.cost = cost;
    const callers = cost === "self" ? nodes : nodes.map((node) => tree.parent[node]);
    /** @type {Frame} */
    this.root = { ...newFrame(fn, null), nodes, callers };
    this.root.width = this.total(this.root, widths);
  }

  /** @param {Frame} frame */
  split(frame) {
    const { fn, parent } = this.tree;
    /** @type {Map<number, Frame>} */
    const children = new Map();
    for (let index = 0; index < frame.nodes.length; index++) {
      const caller = frame.callers[index];
      if (!caller) continue;
      const child = childFor(children, frame, fn[caller]);
      child.nodes.push(frame.nodes[index]);
      child.callers.push(parent[caller]);
    }
    return children;
  }

  /**
   * @param {Frame} frame
   * @param {Column} column
   */
  total({ nodes }, column) {
    if (this.cost === "total") return totalOfNodes(nodes, column);
    let sum = 0;
    for (const node of nodes) sum += column.self(node);
    return sum;
  }
}

/**
 * The frames from the root down to this one.
 * @param {Frame} frame
 */
export function pathTo(frame) {
  const path = [frame];
  for (let above = frame.parent; above; above = above.parent) path.push(above);
  return path.reverse();
}

/**
 * @param {Functions} functions
 * @param {Frame} frame
 */
export function pathText(functions, frame) {
  return pathTo(frame).slice(1).map(({ fn }) => functions.tokens[fn]).join(".");
}

/**
 * Follows as much of a path as the graph has. It passes over what is missing, since a step may have hidden that, and
 * takes another thread's group frame for one that is not selected.
 * @param {Functions} functions
 * @param {Graph} graph
 * @param {string} text
 */
export function followPath(functions, graph, text) {
  const path = text.split(".").map((token) => functions.find(token)).filter((fn) => fn >= 0);
  /** @type {(frame: Frame, fn: number) => Frame | undefined} */
  const childNamed = (frame, fn) => childrenOf(graph, frame).find((child) => child.fn === fn);
  /** @type {(fn: number) => boolean} */
  const isGroup = (fn) => !isCode(functions.caption(fn));
  return path.reduce((frame, fn, index) => {
    const child = childNamed(frame, fn);
    if (child || !isGroup(fn)) return child ?? frame;
    return childrenOf(graph, frame).find((other) => isGroup(other.fn) && childNamed(other, path[index + 1])) ?? frame;
  }, graph.root);
}
