// The cost of each source line of a function. A line's total has all that it calls, inlined or not.
/** @import { Profile } from "./profile.js" */
/** @import { Column } from "./selection.js" */
/** @import { Links } from "./steps.js" */

/** @typedef {{line: number, self: number, total: number}} LineCost line 0 is unknown */

/**
 * By node of the profile's stacks, as the steps have left them.
 * @param {Links} links
 * @param {Column} column
 */
export function stackWeights({ above, end }, { ofStack, scale }) {
  const self = new Float64Array(above.length);
  for (let node = 1; node < end.length; node++) if (end[node] >= 0) self[end[node]] += ofStack[node] * scale;
  const total = self.slice();
  for (let node = above.length - 1; node > 0; node--) total[above[node]] += total[node];
  return { self, total };
}

/**
 * @param {Profile} profile
 * @param {Links} links
 * @param {Column} column
 * @param {number} fn
 * @returns {Map<string, Map<number, LineCost>>} by file and line
 */
export function lineCosts({ stacks, sites, data }, links, column, fn) {
  const { above } = links;
  const { self, total } = stackWeights(links, column);
  /** @type {Map<string, Map<number, LineCost>>} */
  const files = new Map();
  /** @type {Map<number, LineCost>} */
  const costOfNode = new Map();
  const outerCall = new Uint32Array(above.length);
  for (let node = 1; node < above.length; node++) {
    outerCall[node] = stacks.fn[above[node]] === fn ? above[node] : outerCall[above[node]];
    if (stacks.fn[node] !== fn || !total[node]) continue;
    const { file, line } = sites[stacks.site[node]];
    const lines = files.get(data.paths[file]) ?? new Map();
    const cost = lines.get(line) ?? { line, self: 0, total: 0 };
    files.set(data.paths[file], lines.set(line, cost));
    costOfNode.set(node, cost);
    let outer = outerCall[node];
    while (outer && costOfNode.get(outer) !== cost) outer = outerCall[outer];
    cost.self += self[node];
    if (!outer) cost.total += total[node];
  }
  return files;
}
