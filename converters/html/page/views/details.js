// The figures of a frame and of its function: in the tooltip, and in the inspector, where they stay to be read.
import { callsAround, totalOfNodes } from "../model/calls.js";
import { frameCaption } from "../model/colours.js";
import { formatAmount, formatRatio, formatShare } from "../model/format.js";
import { isCode } from "../model/functions.js";
import { CalleeGraph } from "../model/graphs.js";
import { create, nameLine, part, refill } from "./dom.js";
/** @import { Functions } from "../model/functions.js" */
/** @import { Frame } from "../model/graphs.js" */
/** @import { Lens, Measure } from "../model/lens.js" */
/** @import { Scene } from "../model/scene.js" */

const LONGEST_PLAIN_NAME = 100;
const LONGEST_TOOLTIP_NAME = 400;

/** @typedef {[label: string, amount: string, share: string]} Figure */

/**
 * @param {Lens} lens
 * @param {string} label
 * @param {number} weight
 * @returns {Figure}
 */
function weightFigure(lens, label, weight, { whole } = lens.shown) {
  return [label, lens.amount(weight), formatShare(weight, whole)];
}

/**
 * @param {Lens} lens
 * @param {string} label
 * @param {(measure: Measure) => number} read
 * @returns {Figure[]}
 */
function changeFigures(lens, label, read) {
  if (!lens.base) return [];
  return [[label, `${lens.amount(read(lens.base))} → ${lens.amount(read(lens.now))}`, lens.changeShare(lens.change(read))]];
}

/**
 * @param {Lens} lens
 * @param {(measure: Measure) => number} read
 */
function relativeFigures(lens, read) {
  const figures = changeFigures(lens, "Change", read);
  const ipc = lens.instructionsPerCycle(read);
  if (!Number.isNaN(ipc)) figures.push(["IPC", formatRatio(ipc), ""]);
  return figures;
}

/**
 * Towards callers, a frame's width is a cost of the function at the top, and not its own.
 * @param {Scene} scene
 * @param {Frame} frame
 */
function frameFigures(scene, frame) {
  const { graph, lens, measure } = scene;
  const figures = [];
  if (graph instanceof CalleeGraph) {
    const self = frame.nodes.reduce((sum, node) => sum + graph.widths.self(node), 0);
    figures.push(weightFigure(lens, "Total", frame.width, measure), weightFigure(lens, "Self", self, measure));
  } else {
    const labels = graph.cost === "self" ? ["Total", "Self", "Leaf's self"] : ["Total", "Callee's total"];
    figures.push(weightFigure(lens, labels[Math.min(frame.depth, labels.length - 1)], frame.width, measure));
  }
  if (frame.depth === 1 && (scene.view === "callers" || scene.view === "callees")) {
    const call = totalOfNodes(callsAround(scene.tree, scene.subject, scene.view).get(frame.fn) ?? [], measure.column);
    if (lens.amount(call) !== lens.amount(frame.width)) figures.push(weightFigure(lens, "At any depth", call, measure));
  }
  if (lens.samples && measure === lens.shown) figures.push(/** @type {Figure} */ (["Samples", formatAmount(graph.total(frame, lens.samples), "count"), ""]));
  return [...figures, ...relativeFigures(lens, ({ column }) => graph.total(frame, column))];
}

/**
 * @param {Lens} lens
 * @param {number} fn
 */
function functionFigures(lens, fn) {
  const { total, self } = lens.shown.costs;
  const own = [weightFigure(lens, "Total", total[fn]), weightFigure(lens, "Self", self[fn])];
  const selfChange = changeFigures(lens, "Self change", ({ costs }) => costs.self[fn]);
  /** @type {(label: string, cost: "self" | "total") => Figure[]} */
  const noise = (label, cost) => (lens.margins ? [[label, "", lens.marginShare(lens.margin(fn, cost))]] : []);
  const relative = relativeFigures(lens, ({ costs }) => costs.total[fn]);
  relative.splice(1, 0, ...noise("Noise", "total"));
  return [...own, ...relative, ...selfChange, ...noise("Self noise", "self")];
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
 * The method of a long name lies far down in it, so the short name goes above.
 * @param {Functions} functions
 * @param {number} fn
 */
function headline(functions, fn) {
  return functions.caption(fn).text.length > LONGEST_PLAIN_NAME ? [nameLine(functions.nameParts(fn))] : [];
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
  const name = create("h2", text.slice(0, LONGEST_TOOLTIP_NAME), ...cut);
  tooltip.replaceChildren(...headline(scene.profile.functions, frame.fn), name, ...describe(scene, frame.fn, frame));
  const gap = 14;
  const left = Math.min(clientX + gap, innerWidth - tooltip.offsetWidth - gap);
  const fitsBelow = clientY + gap + tooltip.offsetHeight < innerHeight;
  const top = fitsBelow ? clientY + gap : clientY - gap - tooltip.offsetHeight;
  tooltip.style.translate = `${Math.round(Math.max(0, left))}px ${Math.round(Math.max(0, top))}px`;
}

/** @param {Scene} scene */
export function showInspector(scene) {
  const fn = scene.selected;
  part("hint").hidden = fn >= 0;
  part("actions").hidden = fn < 0;
  if (fn < 0) return part("selected").replaceChildren();
  // A long name scrolls, which the keys can only make it do if it takes the focus.
  const name = Object.assign(create("h2", scene.profile.functions.caption(fn).text), { tabIndex: 0 });
  refill(part("selected"), [...headline(scene.profile.functions, fn), name, ...describe(scene, fn, scene.cursor)]);
}
