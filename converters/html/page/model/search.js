// Finds functions by name, and their frames in a graph, however narrow.
import { totalOfNodes } from "./calls.js";
import { CalleeGraph, childrenOf } from "./graphs.js";
import { outermostNodes } from "./tree.js";
/** @import { Caption, Functions } from "./functions.js" */
/** @import { Frame, Graph } from "./graphs.js" */
/** @import { Column } from "./selection.js" */
/** @import { Tree } from "./tree.js" */

/** Stepping through more matches than these would tell a reader nothing, and finding them all takes long. */
const MOST_PLACES = 1000;

/**
 * @typedef {object} Search
 * @property {Uint8Array} matches by function
 * @property {string} problem why the text is no regular expression, if it matched nothing otherwise
 */

/**
 * @param {string} name
 * @param {string[]} pieces
 */
function holdsInOrder(name, pieces) {
  let from = 0;
  return pieces.every((piece) => {
    const at = name.indexOf(piece, from);
    from = at + piece.length;
    return at >= 0;
  });
}

/**
 * Names are full of brackets, so the text is taken as it stands if any form of a name holds it, and only otherwise as
 * a regular expression. Last, it may be a name that was cut to fit. Without capitals it ignores case.
 * @param {Functions} functions
 * @param {string} typed
 * @returns {Search | null} null for no text
 */
export function searchFunctions(functions, typed) {
  const text = typed.trim().replaceAll("‹", "<").replaceAll("›", ">");
  if (!text) return null;
  const flags = text === text.toLowerCase() ? "i" : "";
  /** @type {(name: string) => string} */
  const fold = (name) => (flags ? name.toLowerCase() : name);
  /** @type {(test: (caption: Caption) => boolean) => Uint8Array} */
  const select = (test) =>
    Uint8Array.from(functions.speaker, (id) => Number(functions.captions[id].kind !== "root" && test(functions.captions[id])));

  let matches = select(({ forms }) => forms.some((form) => fold(form).includes(text)));
  let problem = "";
  try {
    const regex = new RegExp(text, flags);
    if (!matches.includes(1)) matches = select((caption) => regex.test(caption.text));
  } catch (error) {
    problem = String(error).replace(/^.*: /s, "").toLowerCase();
  }
  const pieces = text.split(/…|\.\.\./);
  if (!matches.includes(1) && pieces.length > 1) matches = select((caption) => holdsInOrder(fold(caption.text), pieces));
  return { matches, problem: matches.includes(1) ? "" : problem };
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
    this.weight = totalOfNodes(outermostNodes(tree, (id) => isMarked[id]), widths);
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
   * The marked frames of a graph, the widest first. Those inside another are passed over: recursion would otherwise
   * take a key press for each level. Ever narrower frames are looked at, until enough are found.
   * @param {Graph} graph
   * @returns {{frames: Frame[], isAll: boolean}}
   */
  places(graph) {
    const frames = [];
    let leads = [graph.root];
    for (let least = graph.root.width; leads.length && frames.length < MOST_PLACES; least /= 4) {
      const narrower = [];
      for (const frame of leads) {
        if (frame.width < least) narrower.push(frame);
        else if (frame.parent && this.isMarked[frame.fn]) frames.push(frame);
        else for (const child of childrenOf(graph, frame)) if (this.within(graph, child)) leads.push(child);
      }
      leads = narrower;
    }
    return { frames: frames.sort((a, b) => b.width - a.width || a.start - b.start), isAll: !leads.length };
  }
}
