// Self and total cost by function, as in the text report: a stack counts once for each function in it.
/** @import { Caption, Functions } from "./functions.js" */
/** @import { Metric } from "./profile.js" */
/** @import { Column } from "./selection.js" */
/** @import { Tree } from "./tree.js" */

/** @typedef {{self: Float64Array, total: Float64Array}} Costs by function */

/** @param {Caption} caption */
function nearnessToUser({ role, kind, module }) {
  return role === "own" ? 2 : Number(kind === "user" && module !== "");
}

/**
 * Every sleep ends in the scheduler, which says nothing of whose it is. It goes to the innermost frame of those
 * nearest to the user.
 * @param {Functions} functions
 * @param {Tree} tree
 * @param {Metric["sleeps"]} sleeps
 * @returns {Uint32Array} by node, the function that takes its self cost
 */
function payersOfSelf(functions, tree, sleeps) {
  if (sleeps === "none") return tree.fn;
  const nearest = tree.fn.slice();
  return tree.fn.map((fn, node) => {
    const caption = functions.caption(fn);
    const above = nearest[tree.parent[node]];
    if (nearnessToUser(functions.caption(above)) > nearnessToUser(caption)) nearest[node] = above;
    return sleeps === "all" || caption.role === "sleep" ? nearest[node] : fn;
  });
}

/**
 * @param {Functions} functions
 * @param {Tree} tree
 * @param {Column} column
 * @param {Metric["sleeps"]} sleeps
 * @returns {Costs}
 */
export function functionCosts(functions, tree, column, sleeps) {
  const self = new Float64Array(functions.count);
  const total = new Float64Array(functions.count);
  const coveredUntil = new Uint32Array(functions.count);
  const payers = payersOfSelf(functions, tree, sleeps);
  for (let node = 0; node < tree.fn.length; node++) {
    const fn = tree.fn[node];
    self[payers[node]] += column.self(node);
    if (node < coveredUntil[fn]) continue;
    total[fn] += column.total(node);
    coveredUntil[fn] = tree.end[node];
  }
  return { self, total };
}
