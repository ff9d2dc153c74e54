// The cost of each instruction in the routines that hold a function, as --disassemble lists it.
import { stackWeights } from "./lines.js";
/** @import { Code, Profile, Routine } from "./profile.js" */
/** @import { Column } from "./selection.js" */
/** @import { Links } from "./steps.js" */

/** The report folds by the same numbers. */
const INSTRUCTIONS_AROUND = 6;
const SHORTEST_FOLD = 9;

/** @typedef {{self: number, total: number, isChosen: boolean}} InstructionCost chosen: it is the function's */

/**
 * @typedef {object} RoutineCosts
 * @property {Routine} routine
 * @property {number} weight
 * @property {Map<number, InstructionCost>} costs by the index of an instruction
 * @property {Map<number, Map<number, number>>} callees by the same, the weight of each function that ran right below it
 */

/**
 * By the number of an instruction, the index of its routine and its own within that.
 * @param {Code} code
 */
function numberInstructions({ routines }) {
  return [[-1, -1], ...routines.flatMap(({ instructions }, routine) => instructions.map((_, index) => [routine, index]))];
}

/**
 * A stack counts once for a call, however often it recurses through it.
 * @param {Profile} profile
 * @param {Links} links
 * @param {Float64Array} total by node
 * @param {(number: number) => Map<number, number> | undefined} calleesOf an instruction, if it is listed
 */
function addCallees({ stacks, sites, functions }, { above }, total, calleesOf) {
  const siteOf = (/** @type {number} */ node) => sites[stacks.site[node]];
  const callerOf = new Uint32Array(above.length);
  const calleeAbove = new Uint32Array(above.length);
  for (let node = 1; node < above.length; node++) {
    if (!total[node]) continue;
    calleeAbove[node] = callerOf[above[node]] ? above[node] : calleeAbove[above[node]];
    const [{ instruction, caption }, caller, fn] = [siteOf(node), siteOf(above[node]).instruction, stacks.fn[node]];
    const isInlinedThere = instruction === caller && functions.captions[caption].kind === "inlined";
    const callees = isInlinedThere ? undefined : calleesOf(caller);
    if (!callees) continue;
    callerOf[node] = caller;
    let outer = calleeAbove[node];
    while (outer && (callerOf[outer] !== caller || stacks.fn[outer] !== fn)) outer = calleeAbove[outer];
    if (!outer) callees.set(fn, (callees.get(fn) ?? 0) + total[node]);
  }
}

/**
 * The costliest first. The frames that are inlined at an instruction all have its number, and count once, as the levels
 * of a recursion do.
 * @param {Profile} profile
 * @param {Links} links
 * @param {Column} column
 * @param {number} fn
 * @returns {RoutineCosts[]}
 */
export function instructionCosts(profile, links, column, fn) {
  const { stacks, sites, data: { code } } = profile;
  if (!code) return [];
  const { self, total } = stackWeights(links, column);
  const numbered = numberInstructions(code);
  const numberOf = stacks.site.map((site, node) => (total[node] ? sites[site].instruction : 0));
  const chosen = new Set(numberOf.filter((number, node) => number && stacks.fn[node] === fn));
  /** @type {Map<number, RoutineCosts>} */
  const listed = new Map();
  for (const [routine] of [...chosen].map((number) => numbered[number])) {
    listed.set(routine, { routine: code.routines[routine], weight: 0, costs: new Map(), callees: new Map() });
  }
  const listedAbove = new Uint32Array(numberOf.length);
  for (let node = 1; node < numberOf.length; node++) {
    const [above, number] = [links.above[node], numberOf[node]];
    listedAbove[node] = listed.has(numbered[numberOf[above]][0]) ? above : listedAbove[above];
    const [routine, index] = numbered[number];
    const owner = listed.get(routine);
    if (!owner) continue;
    const cost = owner.costs.get(index) ?? { self: 0, total: 0, isChosen: chosen.has(number) };
    owner.costs.set(index, cost);
    let outer = listedAbove[node];
    while (outer && numberOf[outer] !== number) outer = listedAbove[outer];
    cost.self += self[node];
    if (outer) continue;
    cost.total += total[node];
    if (cost.isChosen) owner.weight += total[node];
  }
  addCallees(profile, links, total, (number) => {
    const [routine, index] = numbered[number];
    const callees = listed.get(routine)?.callees;
    return callees?.get(index) ?? callees?.set(index, new Map()).get(index);
  });
  return [...listed].sort(([a, x], [b, y]) => y.weight - x.weight || a - b).map(([, costs]) => costs);
}

/**
 * What cost something, its neighbours, where their jumps lead, and gaps too short to be worth a fold.
 * @param {RoutineCosts} listed
 */
export function shownInstructions({ routine: { instructions }, costs }) {
  const isShown = new Uint8Array(instructions.length);
  for (const [index, { isChosen }] of costs) {
    if (isChosen) isShown.fill(1, Math.max(0, index - INSTRUCTIONS_AROUND), index + INSTRUCTIONS_AROUND + 1);
  }
  for (const [, , , target] of instructions.filter((_, index) => isShown[index])) if (target >= 0) isShown[target] = 1;
  for (let from = isShown.indexOf(0); from >= 0; ) {
    const end = endOfFold(isShown, from);
    if (end - from < SHORTEST_FOLD) isShown.fill(1, from, end);
    from = isShown.indexOf(0, end);
  }
  return isShown;
}

/**
 * @param {Uint8Array} isShown
 * @param {number} from
 */
export function endOfFold(isShown, from) {
  const end = isShown.indexOf(1, from);
  return end < 0 ? isShown.length : end;
}

/**
 * The levels of a place that the one before it does not share, outermost first. On the way out of an inlined call, its
 * line is told again.
 * @param {Code} code
 * @param {number} place
 * @param {number} before
 */
export function newLevels({ places, strings }, place, before) {
  if (place === before) return [];
  const [levels, known] = [place, before].map((at) => {
    const path = [];
    for (; at >= 0; at = places[at][0]) path.push(at);
    return path.reverse();
  });
  return levels.flatMap((at, depth) => {
    const [, name, file, line] = places[at];
    const isNew = at !== known[depth] || at === place;
    return isNew && (depth || line) ? { depth, name: strings[name], file: strings[file], line } : [];
  });
}
