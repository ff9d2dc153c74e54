// The transforms that a reader applies to the stacks, one after another.
import { isCode } from "./functions.js";
/** @import { Functions } from "./functions.js" */
/** @import { Profile } from "./profile.js" */

/** @typedef {{kind: string, fn: number, token: string}} Step */

/**
 * The stacks after some steps, by node. Nothing is moved: a frame is hidden by linking past it.
 * @typedef {object} Links
 * @property {Uint32Array} above the caller that is still shown
 * @property {Int32Array} end where the stack that ended at this node now ends; -1 if it was dropped
 */

/** The name of the step's function follows, or of its module, or for the kernel nothing. */
export const STEP_LABELS = new Map([
  ["focus", "Focus on "],
  ["drop", "Drop samples in "],
  ["hide", "Hide "],
  ["module", "Hide module "],
  ["recursion", "Collapse recursion of "],
  ["kernel", "Hide the kernel"],
]);

/**
 * @param {Functions} functions
 * @param {string} text
 * @returns {Step[]}
 */
export function parseSteps(functions, text) {
  return text.split(".").flatMap((token) => {
    const [kind, name] = token.split("_");
    const fn = functions.find(name);
    return STEP_LABELS.has(kind) && fn >= 0 && isCode(functions.caption(fn)) ? { kind, fn, token } : [];
  });
}

/**
 * By site. Code that was inlined in the kernel is of another kind, so the kernel is known by its modules.
 * @param {Profile} profile
 * @param {Step} step
 */
function sitesOfStep({ functions, sites }, { kind, fn }) {
  const { captions } = functions;
  if (kind !== "module" && kind !== "kernel") return sites.map(({ caption }) => functions.ofCaption[caption] === fn);
  const members = kind === "module" ? [functions.caption(fn)] : captions.filter((other) => other.kind === "kernel");
  const modules = new Set(members.map(({ module }) => module));
  return sites.map(({ caption }) => isCode(captions[caption]) && modules.has(captions[caption].module));
}

/**
 * @param {Profile} profile
 * @param {Links} links which this changes
 * @param {Step} step
 */
function applyStep(profile, { above, end }, step) {
  const { site, hiddenUnder } = profile.stacks;
  const { kind } = step;
  const isMeant = sitesOfStep(profile, step);
  const hidesMeant = kind === "hide" || kind === "module" || kind === "kernel";
  const outermost = new Uint32Array(above.length);
  const heir = new Uint32Array(above.length);
  for (let node = 1; node < above.length; node++) {
    const caller = above[node];
    const meant = isMeant[site[node]];
    outermost[node] = outermost[caller] || (meant ? node : 0);
    above[node] = kind === "recursion" && meant && outermost[caller] ? above[outermost[caller]] : heir[caller];
    const isHidden = kind === "focus" ? !outermost[node] && !hiddenUnder.has(node) : hidesMeant && meant;
    heir[node] = isHidden ? above[node] : node;
  }
  for (let node = 1; node < end.length; node++) {
    const leaf = end[node];
    if (leaf < 0) continue;
    const isDropped = kind === "focus" ? !outermost[leaf] : kind === "drop" && outermost[leaf];
    end[node] = isDropped ? -1 : (hiddenUnder.get(heir[leaf]) ?? heir[leaf]);
  }
}

/**
 * @param {Profile} profile
 * @param {Step[]} steps
 * @returns {Links}
 */
export function applySteps(profile, steps) {
  const { parent } = profile.stacks;
  const links = { above: parent.slice(), end: new Int32Array(parent.length).fill(-1) };
  for (const { rows } of profile.cells) for (const node of rows.item) links.end[node] = node;
  for (const step of steps) applyStep(profile, links, step);
  return links;
}
