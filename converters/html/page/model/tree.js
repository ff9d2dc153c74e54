// Folds the stacks of sites, as the steps have left them, into the tree of functions that every view draws on.
/** @import { Profile } from "./profile.js" */
/** @import { Links } from "./steps.js" */

/**
 * Nodes are in preorder with siblings by name, so a subtree is the range from its node up to `end`. 0 is the root.
 * @typedef {object} Tree
 * @property {Uint32Array} fn
 * @property {Uint32Array} caption an inlined one only if every call here was inlined
 * @property {Uint32Array} parent
 * @property {Uint32Array} end
 * @property {Int32Array} nodeOfStack by node of the profile's stacks; -1 if it was dropped
 * @property {Links} links
 */

/** @param {Links} links */
function reachedNodes({ above, end }) {
  const isReached = new Uint8Array(above.length);
  for (const leaf of end) if (leaf >= 0) isReached[leaf] = 1;
  for (let node = above.length - 1; node > 0; node--) isReached[above[node]] |= isReached[node];
  return isReached;
}

/**
 * Joins the nodes that have the same functions above them. A Map would take several times as long.
 * @param {Profile} profile
 * @param {Links} links
 */
function growTrie({ stacks, sites, functions }, links) {
  const room = links.above.length;
  const [fn, caption, parent, branchOf] = Array.from({ length: 4 }, () => new Uint32Array(room));
  const shift = Math.clz32(room) - 1;
  const slots = new Uint32Array(2 ** (32 - shift));
  const isReached = reachedNodes(links);
  let count = 1;
  fn[0] = stacks.fn[0];
  caption[0] = sites[stacks.site[0]].caption;
  for (let node = 1; node < room; node++) {
    if (!isReached[node]) continue;
    const above = branchOf[links.above[node]];
    const own = sites[stacks.site[node]].caption;
    let slot = (Math.imul(above, 0x9e3779b1) + Math.imul(stacks.fn[node], 0x85ebca6b)) >>> shift;
    while (slots[slot] && (parent[slots[slot]] !== above || fn[slots[slot]] !== stacks.fn[node])) {
      slot = (slot + 1) % slots.length;
    }
    const isNew = !slots[slot];
    const branch = (branchOf[node] = slots[slot] ||= count++);
    parent[branch] = above;
    fn[branch] = stacks.fn[node];
    if (isNew || functions.rank[own] < functions.rank[caption[branch]]) caption[branch] = own;
  }
  return { fn, caption, parent, branchOf, count };
}

/**
 * The place of each branch in preorder, and the size of its subtree.
 * @param {{fn: Uint32Array, parent: Uint32Array, count: number}} trie
 * @param {number} functionCount
 */
function placeInPreorder({ fn, parent, count }, functionCount) {
  const size = new Uint32Array(count).fill(1);
  const firstOfFunction = new Uint32Array(functionCount);
  const [next, place, filled] = Array.from({ length: 3 }, () => new Uint32Array(count));
  for (let branch = count - 1; branch > 0; branch--) {
    size[parent[branch]] += size[branch];
    next[branch] = firstOfFunction[fn[branch]];
    firstOfFunction[fn[branch]] = branch;
  }
  for (const first of firstOfFunction) {
    for (let branch = first; branch; branch = next[branch]) {
      place[branch] = filled[parent[branch]] + 1;
      filled[parent[branch]] += size[branch];
    }
  }
  for (let branch = 1; branch < count; branch++) place[branch] += place[parent[branch]];
  return { place, size };
}

/**
 * @param {Profile} profile
 * @param {Links} links
 * @returns {Tree}
 */
export function foldTree(profile, links) {
  const trie = growTrie(profile, links);
  const { place, size } = placeInPreorder(trie, profile.functions.count);
  const [fn, caption, parent, end] = Array.from({ length: 4 }, () => new Uint32Array(trie.count));
  for (let branch = 0; branch < trie.count; branch++) {
    const node = place[branch];
    fn[node] = trie.fn[branch];
    caption[node] = trie.caption[branch];
    parent[node] = place[trie.parent[branch]];
    end[node] = node + size[branch];
  }
  const nodeOfStack = links.end.map((leaf) => (leaf < 0 ? -1 : place[trie.branchOf[leaf]]));
  return { fn, caption, parent, end, nodeOfStack, links };
}

/**
 * The nodes of the wanted functions that lie under no other such node. Their subtrees hold each stack once.
 * @param {Tree} tree
 * @param {(fn: number) => unknown} isWanted
 */
export function outermostNodes(tree, isWanted) {
  const nodes = [];
  for (let node = 1; node < tree.fn.length; ) {
    if (isWanted(tree.fn[node])) {
      nodes.push(node);
      node = tree.end[node];
    } else {
      node++;
    }
  }
  return nodes;
}
