// The figures of a frame and of its function: in the tooltip, and in the inspector, where they stay to be read.
import { frameCaption } from "../model/colours.js";
import { formatAmount, formatRatio } from "../model/format.js";
import { isCode } from "../model/functions.js";
import { CalleeGraph } from "../model/graphs.js";
import { create, part, refill } from "./dom.js";
/** @import { Frame } from "../model/graphs.js" */
/** @import { Lens, Measure } from "../model/lens.js" */
/** @import { Scene } from "../model/scene.js" */

const LONGEST_TOOLTIP_NAME = 400;

/** @typedef {[label: string, amount: string, share: string]} Figure */

/**
 * @param {Lens} lens
 * @param {string} label
 * @param {number} weight
 * @returns {Figure}
 */
function weightFigure(lens, label, weight) {
  return [label, lens.amount(weight), lens.share(weight)];
}

/**
 * @param {Lens} lens
 * @param {(measure: Measure) => number} read
 * @returns {Figure[]}
 */
function relativeFigures(lens, read) {
  /** @type {Figure[]} */
  const figures = [];
  if (lens.base) {
    const amounts = `${lens.amount(read(lens.base))} → ${lens.amount(read(lens.now))}`;
    figures.push(["Change", amounts, lens.changeShare(lens.change(read))]);
  }
  const ipc = lens.instructionsPerCycle(read);
  if (!Number.isNaN(ipc)) figures.push(["IPC", formatRatio(ipc), ""]);
  return figures;
}

/**
 * Towards callers, a frame's width is a cost of the function at the top, and not its own.
 * @param {Scene} scene
 * @param {Frame} frame
 */
function frameFigures({ graph, lens }, frame) {
  const figures = [];
  if (graph instanceof CalleeGraph) {
    const self = frame.nodes.reduce((sum, node) => sum + graph.widths.self(node), 0);
    figures.push(weightFigure(lens, "Total", frame.width), weightFigure(lens, "Self", self));
  } else {
    const labels = graph.cost === "self" ? ["Total", "Self", "Leaf's self"] : ["Total", "Callee's total"];
    figures.push(weightFigure(lens, labels[Math.min(frame.depth, labels.length - 1)], frame.width));
  }
  if (lens.samples) figures.push(/** @type {Figure} */ (["Samples", formatAmount(graph.total(frame, lens.samples), "count"), ""]));
  return [...figures, ...relativeFigures(lens, ({ column }) => graph.total(frame, column))];
}

/**
 * @param {Lens} lens
 * @param {number} fn
 */
function functionFigures(lens, fn) {
  const { total, self } = lens.shown.costs;
  const own = [weightFigure(lens, "Total", total[fn]), weightFigure(lens, "Self", self[fn])];
  return [...own, ...relativeFigures(lens, ({ costs }) => costs.total[fn])];
}

/**
 * @param {string} caption
 * @param {Figure[]} figures
 */
function figureTable(caption, figures) {
  const rows = figures.map(([label, amount, share]) => {
    return create("tr", Object.assign(create("th", label), { scope: "row" }), create("td", amount), create("td", share));
  });
  return create("table.figures", create("caption", caption), create("tbody", ...rows));
}

/**
 * @param {Scene} scene
 * @param {number} fn
 * @param {Frame | null} frame
 */
function describe(scene, fn, frame) {
  const caption = frame ? frameCaption(scene, frame) : scene.profile.functions.caption(fn);
  const { kind, module, file, line } = caption;
  const places = [kind === "inlined" ? `inlined in ${module}` : module, file && line ? `${file}:${line}` : file];
  const tables = frame ? [figureTable("This frame", frameFigures(scene, frame))] : [];
  if (isCode(caption) || !frame) tables.push(figureTable("In all places", functionFigures(scene.lens, fn)));
  return [...places.filter(Boolean).map((place) => create("p", place)), create("div.both", ...tables)];
}

/**
 * @param {Scene} scene
 * @param {Frame | null} frame null hides it
 * @param {{clientX: number, clientY: number}} point
 */
export function showTooltip(scene, frame, { clientX, clientY }) {
  const tooltip = part("tooltip");
  tooltip.hidden = !frame;
  if (!frame) return;
  const { text } = scene.profile.functions.caption(frame.fn);
  const cut = text.length > LONGEST_TOOLTIP_NAME ? [create("em", "… click for the whole name")] : [];
  tooltip.replaceChildren(create("h2", text.slice(0, LONGEST_TOOLTIP_NAME), ...cut), ...describe(scene, frame.fn, frame));
  const gap = 14;
  const left = Math.min(clientX + gap, innerWidth - tooltip.offsetWidth - gap);
  const fitsBelow = clientY + gap + tooltip.offsetHeight < innerHeight;
  const top = fitsBelow ? clientY + gap : clientY - gap - tooltip.offsetHeight;
  tooltip.style.translate = `${Math.round(Math.max(0, left))}px ${Math.round(Math.max(0, top))}px`;
}

/**
 * @param {Scene} scene
 * @param {Frame | null} frame of the selected function
 */
export function showInspector(scene, frame) {
  const fn = scene.selected;
  part("hint").hidden = fn >= 0;
  part("actions").hidden = fn < 0;
  if (fn < 0) return part("selected").replaceChildren();
  // A long name scrolls, which the keys can only make it do if it takes the focus.
  const name = Object.assign(create("h2", scene.profile.functions.caption(fn).text), { tabIndex: 0 });
  refill(part("selected"), [name, ...describe(scene, fn, frame)]);
}
