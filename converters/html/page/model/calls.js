// The cost of calls. A call weighs the stacks in which its caller directly calls its callee, each once, however deep
// in a recursion. So it has one figure, from whichever end it is seen.
/** @import { Column } from "./selection.js" */
/** @import { Tree } from "./tree.js" */

/**
 * The calls to a function, or from it. Each has the nodes of its callee that lie under no other such call.
 * @param {Tree} tree
 * @param {number} subject
 * @param {string} side "callers" or "callees"
 * @returns {Map<number, number[]>} by the function at the other end
 */
export function callsAround({ fn, parent, end }, subject, side) {
  /** @type {Map<number, number[]>} */
  const calls = new Map();
  const isToSubject = side === "callers";
  for (let node = 1; node < fn.length; node++) {
    if (fn[isToSubject ? node : parent[node]] !== subject) continue;
    const other = fn[isToSubject ? parent[node] : node];
    const nodes = calls.get(other);
    if (!nodes) calls.set(other, [node]);
    else if (node >= end[nodes[nodes.length - 1]]) nodes.push(node);
  }
  return calls;
}

/**
 * @param {number[]} nodes none of which lies under another
 * @param {Column} column
 */
export function totalOfNodes(nodes, column) {
  let sum = 0;
  for (const node of nodes) sum += column.total(node);
  return sum;
}
