// The colour of a frame, and the legend that explains it.
import { CalleeGraph } from "./graphs.js";
/** @import { Frame } from "./graphs.js" */
/** @import { Scene } from "./scene.js" */

/**
 * @param {Scene} scene
 * @param {Frame} frame
 */
export function frameCaption({ profile, tree, graph }, { fn, nodes }) {
  const isOnePlace = graph instanceof CalleeGraph && nodes.length === 1;
  return isOnePlace ? profile.functions.captions[tree.caption[nodes[0]]] : profile.functions.caption(fn);
}

/**
 * @param {Scene} scene
 * @param {Frame} frame
 */
export function frameColour(scene, frame) {
  const { lens, graph, colouring } = scene;
  const { scale, changeSteps, rootColour } = scene.profile.data;
  const middle = (scale.length - 1) / 2;
  if (colouring === "change") {
    const change = lens.change(({ column }) => graph.total(frame, column));
    const steps = changeSteps.filter((share) => Math.abs(change) >= share * (lens.base?.whole ?? 0));
    return scale[middle + Math.sign(change) * steps.length];
  }
  if (colouring === "ipc") {
    const ipc = lens.instructionsPerCycle(({ column }) => graph.total(frame, column));
    const badness = Math.max(-1, Math.min(1, -Math.log2(ipc) / 2));
    return Number.isNaN(ipc) ? rootColour : scale[Math.round(middle + middle * badness)];
  }
  return frameCaption(scene, frame).colour;
}

/**
 * @param {Scene} scene
 * @returns {{word?: string, colour?: string}[]}
 */
export function legendOf({ profile, colouring }) {
  const { legend, scale, changeSteps, ipc } = profile.data;
  const swatches = scale.map((colour) => ({ colour }));
  if (colouring === "change") {
    const most = 100 * Math.max(...changeSteps);
    return [{ word: `Change in total: -${most}%` }, ...swatches, { word: `+${most}% of the base` }];
  }
  if (colouring === "ipc") {
    const caveat = ipc?.grouped ? [] : [{ word: "(rough: the events were not read as one group)" }];
    return [{ word: "IPC ≤ 0.25" }, ...swatches.reverse(), { word: "≥ 4" }, ...caveat];
  }
  return legend.flatMap(([word, colour]) => [{ colour }, { word }]);
}
