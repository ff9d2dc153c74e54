// The tables whose rows are functions: all of them, what changed, and the callers and callees of one.
import { formatRatio } from "../model/format.js";
import { isCode } from "../model/functions.js";
import { childrenOf } from "../model/graphs.js";
import { create } from "./dom.js";
/** @import { Costs } from "../model/costs.js" */
/** @import { Functions } from "../model/functions.js" */
/** @import { Lens } from "../model/lens.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { TableColumn } from "./table.js" */

/** Few, so that the second pair of rankings is not pushed out of reach. */
const CHANGES_AT_FIRST = 5;

/** @typedef {TableColumn<number>} FunctionColumn */

/**
 * Makes a table whose rows select their function. Its name and module come after `columns`.
 * @typedef {(caption: string, rows: number[], columns: FunctionColumn[],
 *   options?: {isSortable?: boolean, rowsAtFirst?: number}) => HTMLElement} Tabulate
 */

/**
 * @param {Functions} functions
 * @returns {FunctionColumn[]}
 */
export function nameColumns(functions) {
  /** @type {(title: string, style: string, text: (fn: number) => string) => FunctionColumn} */
  const column = (title, style, text) => {
    return { title, style, text, key: style, compare: (a, b) => Number(text(a) > text(b)) - Number(text(a) < text(b)) };
  };
  return [
    { ...column("Function", "name", (fn) => functions.caption(fn).text), brief: (fn) => functions.shortName(fn) },
    column("Module", "module", (fn) => functions.caption(fn).module || "-"),
  ];
}

/**
 * @param {string} title
 * @param {(fn: number) => number} value
 * @param {(value: number) => string} format
 * @param {number} [whole] what a bar is a share of
 * @returns {FunctionColumn}
 */
function figureColumn(title, value, format, whole) {
  /** @type {(fn: number) => number} */
  const rank = (fn) => (Number.isNaN(value(fn)) ? -Number.MAX_VALUE : value(fn));
  return {
    title,
    style: "share",
    key: title.toLowerCase(),
    text: (fn) => format(value(fn)),
    bar: whole ? (fn) => value(fn) / whole : undefined,
    compare: (a, b) => rank(b) - rank(a),
  };
}

/**
 * @param {Lens} lens
 * @param {string} title
 * @param {(fn: number) => number} weight
 * @returns {FunctionColumn[]}
 */
function costColumns(lens, title, weight) {
  const share = figureColumn(title, weight, (value) => lens.share(value), lens.shown.whole);
  return [share, { title: "Weight", style: "amount", text: (fn) => lens.amount(weight(fn)) }];
}

/**
 * @param {Lens} lens
 * @param {string} title
 * @param {keyof Costs} cost
 */
function changeColumn(lens, title, cost) {
  /** @type {(fn: number) => number} */
  const change = (fn) => lens.change(({ costs }) => costs[cost][fn]);
  const column = figureColumn(title, change, (value) => lens.changeShare(value), lens.base?.whole);
  return title.endsWith("change") ? { ...column, style: "change" } : column;
}

/**
 * Those that have samples and match the search, by total.
 * @param {Scene} scene
 */
function listedFunctions({ profile: { functions }, lens, matches }) {
  const { total } = lens.shown.costs;
  return [...functions.speaker.keys()]
    .filter((fn) => isCode(functions.caption(fn)) && (!matches || matches[fn]))
    .filter((fn) => lens.now.costs.total[fn] > 0 || lens.base?.costs.total[fn])
    .sort((a, b) => total[b] - total[a]);
}

/**
 * @param {Scene} scene
 * @param {Tabulate} tabulate
 */
export function functionsPane(scene, tabulate) {
  const { lens } = scene;
  const { self, total } = lens.shown.costs;
  const columns = [...costColumns(lens, "Self", (fn) => self[fn]), ...costColumns(lens, "Total", (fn) => total[fn])];
  if (lens.base) columns.push(changeColumn(lens, "Self change", "self"), changeColumn(lens, "Total change", "total"));
  /** @type {(cost: keyof Costs) => (fn: number) => number} */
  const ipc = (cost) => (fn) => lens.instructionsPerCycle(({ costs }) => costs[cost][fn]);
  if (lens.ipc) {
    columns.push(figureColumn("Self IPC", ipc("self"), formatRatio), figureColumn("Total IPC", ipc("total"), formatRatio));
  }
  const table = tabulate("Functions", listedFunctions(scene), columns, { isSortable: true });
  if (scene.profile.data.metrics[scene.selection.metric].sleeps === "none") return [table];
  const note = "A sleep is the self cost of the function that began it, outside the kernel and system libraries.";
  return [create("p.note", note), table];
}

/**
 * Growth shows in the total of every caller, so it is ranked by self cost.
 * @param {Scene} scene
 * @param {Tabulate} tabulate
 */
export function changesPane(scene, tabulate) {
  const { lens } = scene;
  const { base, now } = lens;
  if (!base) return [create("p.note", "The base has no such metric.")];
  const listed = listedFunctions(scene);
  /** @type {(caption: string, rows: number[], cost: keyof Costs, sign: number) => HTMLElement} */
  const ranking = (caption, rows, cost, sign) => {
    /** @type {(fn: number) => number} */
    const size = (fn) => sign * lens.change(({ costs }) => costs[cost][fn]);
    /** @type {FunctionColumn[]} */
    const columns = [
      changeColumn(lens, cost === "self" ? "Self" : "Total", cost),
      { title: "Base", style: "amount", text: (fn) => lens.amount(base.costs[cost][fn]) },
      { title: "Now", style: "amount", text: (fn) => lens.amount(now.costs[cost][fn]) },
    ];
    const ranked = rows.filter((fn) => size(fn) > 0).sort((a, b) => size(b) - size(a));
    return tabulate(caption, ranked, columns, { rowsAtFirst: CHANGES_AT_FIRST });
  };
  const inBoth = listed.filter((fn) => base.costs.total[fn] && now.costs.total[fn]);
  const rankings = create(
    "div.pair",
    ranking("Grew", inBoth, "self", 1),
    ranking("Shrank", inBoth, "self", -1),
    ranking("Came", listed.filter((fn) => !base.costs.total[fn]), "total", 1),
    ranking("Went", listed.filter((fn) => !now.costs.total[fn]), "total", -1),
  );
  return [...scene.profile.data.culprits.map((culprit) => create("p.note", `The gate found: ${culprit}`)), rankings];
}

/**
 * @param {Scene} scene
 * @param {Tabulate} tabulate
 */
export function neighboursPane(scene, tabulate) {
  const { lens, selected, profile } = scene;
  if (selected < 0) return [create("p.note", "Select a function to see what calls it, and what it calls.")];
  const tables = [["Called by", "callers"], ["Calls", "callees"]].map(([caption, side]) => {
    const graph = scene.graphAround(selected, side);
    const frames = childrenOf(graph, graph.root).filter(({ fn }) => isCode(profile.functions.caption(fn)));
    const widths = new Map(frames.sort((a, b) => b.width - a.width).map(({ fn, width }) => [fn, width]));
    return tabulate(caption, [...widths.keys()], costColumns(lens, "Total", (fn) => widths.get(fn) ?? 0));
  });
  return [create("div.pair", ...tables)];
}
