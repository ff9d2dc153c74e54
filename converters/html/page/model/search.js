// Finds functions by name, and their frames in a graph, however narrow.
import { CalleeGraph, childrenOf } from "./graphs.js";
import { outermostNodes } from "./tree.js";
/** @import { Functions } from "./functions.js" */
/** @import { Frame, Graph } from "./graphs.js" */
/** @import { Column } from "./selection.js" */
/** @import { Tree } from "./tree.js" */

/**
 * Names are full of brackets, so the text is taken as it stands if any name holds it, and only otherwise as a regular
 * expression. Without capitals it ignores case.
 * @param {Functions} functions
 * @param {string} text
 * @returns {Uint8Array} by function
 */
export function matchFunctions(functions, text) {
  const flags = text === text.toLowerCase() ? "i" : "";
  /** @type {(test: (name: string) => boolean) => Uint8Array} */
  const select = (test) =>
    Uint8Array.from(functions.speaker, (id) => {
      return Number(functions.captions[id].kind !== "root" && test(functions.captions[id].text));
    });
  const literal = select((name) => (flags ? name.toLowerCase() : name).includes(text));
  if (literal.includes(1)) return literal;
  try {
    const regex = new RegExp(text, flags);
    return select((name) => regex.test(name));
  } catch {
    return literal;
  }
}

/** Some functions, and where they are. */
export class Marks {
  /**
   * @param {Tree} tree
   * @param {Column} widths
   * @param {Uint8Array} isMarked by function
   */
  constructor(tree, widths, isMarked) {
    const { fn, parent } = tree;
    this.isMarked = isMarked;
    this.weight = outermostNodes(tree, (id) => isMarked[id]).reduce((sum, node) => sum + widths.total(node), 0);
    /** By node: it or one of its callers is marked. */
    this.atOrAbove = new Uint8Array(fn.length);
    this.atOrBelow = new Uint8Array(fn.length);
    for (let node = 1; node < fn.length; node++) this.atOrAbove[node] = isMarked[fn[node]] | this.atOrAbove[parent[node]];
    for (let node = fn.length - 1; node > 0; node--) {
      if (isMarked[fn[node]] && widths.total(node) > 0) this.atOrBelow[node] = 1;
      this.atOrBelow[parent[node]] |= this.atOrBelow[node];
    }
  }

  /**
   * Whether the frame is marked, or leads to one that is.
   * @param {Graph} graph
   * @param {Frame} frame
   */
  within(graph, { fn, nodes, callers }) {
    if (this.isMarked[fn]) return true;
    if (graph instanceof CalleeGraph) return nodes.some((node) => this.atOrBelow[node]);
    return callers.some((caller, index) => this.atOrAbove[caller] && graph.widths[graph.cost](nodes[index]) > 0);
  }

  /**
   * The next marked frame in preorder, or in its mirror image. From the last, it starts over.
   * @param {Graph} graph
   * @param {Frame | null} from
   * @param {1 | -1} direction
   * @returns {Frame | undefined}
   */
  next(graph, from, direction) {
    /** @type {(parent: Frame, after?: Frame) => Frame | undefined} */
    const leadIn = (parent, after) => {
      const children = direction > 0 ? childrenOf(graph, parent) : [...childrenOf(graph, parent)].reverse();
      return children.slice(after ? children.indexOf(after) + 1 : 0).find((child) => this.within(graph, child));
    };
    let lead;
    for (let frame = from; frame?.parent && !lead; frame = frame.parent) lead = leadIn(frame.parent, frame);
    // Matches inside a match are passed over: recursion would otherwise take a key press for each level.
    if (from && !this.isMarked[from.fn]) lead = leadIn(from) ?? lead;
    lead ??= leadIn(graph.root);
    while (lead && !this.isMarked[lead.fn]) lead = leadIn(lead);
    return lead;
  }
}
