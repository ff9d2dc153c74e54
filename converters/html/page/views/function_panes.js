// The tables whose rows are functions: all of them, what changed, and the callers and callees of one.
import { callsAround, totalOfNodes } from "../model/calls.js";
import { formatRatio } from "../model/format.js";
import { isCode } from "../model/functions.js";
import { outermostNodes } from "../model/tree.js";
import { create, nameLine } from "./dom.js";
/** @import { Costs } from "../model/costs.js" */
/** @import { Functions } from "../model/functions.js" */
/** @import { Lens, Measure } from "../model/lens.js" */
/** @import { Data } from "../model/profile.js" */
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
    { ...column("Function", "name", (fn) => functions.caption(fn).text), brief: (fn) => nameLine(functions.nameParts(fn)) },
    { ...column("Module", "module", (fn) => functions.caption(fn).module || "-"), isBlank: (fn) => !functions.caption(fn).module },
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
  return {
    title,
    style: "share",
    key: title.toLowerCase(),
    text: (fn) => format(value(fn)),
    bar: whole ? (fn) => value(fn) / whole : undefined,
    compare: (a, b) => value(b) - value(a) || 0,
    isBlank: (fn) => Number.isNaN(value(fn)),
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
 * @param {(measure: Measure, fn: number) => number} weight
 */
function changeColumn(lens, title, weight) {
  /** @type {(fn: number) => number} */
  const change = (fn) => lens.change((measure) => weight(measure, fn));
  const column = figureColumn(title, change, (value) => lens.changeShare(value), lens.base?.whole);
  return title.endsWith("change") ? { ...column, style: "change" } : column;
}

/**
 * The change of a function's cost, and beside it the noise between runs if that is known.
 * @param {Lens} lens
 * @param {string} title
 * @param {keyof Costs} cost
 * @returns {FunctionColumn[]}
 */
function costChangeColumns(lens, title, cost) {
  const column = changeColumn(lens, title, ({ costs }, fn) => costs[cost][fn]);
  if (!lens.margins) return [column];
  return [
    { ...column, isFaint: (fn) => Math.abs(lens.change(({ costs }) => costs[cost][fn])) <= lens.margin(fn, cost) },
    { title: "Noise", style: "noise", text: (fn) => lens.marginShare(lens.margin(fn, cost)) },
  ];
}

/**
 * A weight on the two sides of a comparison.
 * @param {Lens} lens
 * @param {Measure} base
 * @param {(measure: Measure, fn: number) => number} weight
 * @returns {FunctionColumn[]}
 */
function sideColumns(lens, base, weight) {
  return [
    { title: "Base", style: "amount", text: (fn) => lens.amount(weight(base, fn)) },
    { title: "Now", style: "amount", text: (fn) => lens.amount(weight(lens.now, fn)) },
  ];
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
  if (lens.base) columns.push(...costChangeColumns(lens, "Self change", "self"), ...costChangeColumns(lens, "Total change", "total"));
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

/** @param {Data} data */
function verdictOf({ verdict, culprits, remarks }) {
  const grounds = [...culprits, ...remarks.map((remark) => `Note: ${remark}`)];
  return verdict ? [create("div.verdict", create("strong", `${verdict}.`), ...grounds.map((ground) => create("p", ground)))] : [];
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
    const change = costChangeColumns(lens, cost === "self" ? "Self" : "Total", cost);
    const columns = [...change, ...sideColumns(lens, base, ({ costs }, fn) => costs[cost][fn])];
    const ranked = rows.filter((fn) => size(fn) > 0).sort((a, b) => size(b) - size(a));
    return tabulate(caption, ranked, columns, { rowsAtFirst: CHANGES_AT_FIRST });
  };
  // Scaling a base rounds its weights, which is no change.
  const inBoth = listed.filter((fn) => base.costs.total[fn] && now.costs.total[fn] &&
    Math.abs(lens.change(({ costs }) => costs.self[fn])) > 1e-9 * base.whole);
  const rankings = create(
    "div.pair",
    ranking("Grew", inBoth, "self", 1),
    ranking("Shrank", inBoth, "self", -1),
    ranking("Came", listed.filter((fn) => !base.costs.total[fn]), "total", 1),
    ranking("Went", listed.filter((fn) => !now.costs.total[fn]), "total", -1),
  );
  const notes = ["Grew and Shrank go by self cost. A frame's colour goes by its total, with all that it calls, so it can differ."];
  if (lens.margins) notes.push("A change that is within its noise is grey.");
  else if (scene.profile.data.margins) notes.push("The noise between runs is known only for the whole profile, in its first metric.");
  return [...(lens.isWhole ? verdictOf(scene.profile.data) : []), create("p.note", notes.join(" ")), rankings];
}

/**
 * @param {Scene} scene
 * @param {Tabulate} tabulate
 */
export function neighboursPane(scene, tabulate) {
  const { lens, selected, profile } = scene;
  if (selected < 0) return [create("p.note", "Select a function to see what calls it, and what it calls.")];
  const tables = [["Called by", "callers"], ["Calls", "callees"]].map(([caption, side]) => {
    const calls = callsAround(scene.tree, selected, side);
    /** @type {(measure: Measure, fn: number) => number} */
    const weight = ({ column }, fn) => totalOfNodes(calls.get(fn) ?? [], column);
    const sides = lens.base ? [lens.now, lens.base] : [lens.now];
    const sizes = new Map([...calls.keys()].map((fn) => [fn, Math.max(...sides.map((measure) => weight(measure, fn)))]));
    const rows = [...sizes].filter(([fn, size]) => size > 0 && isCode(profile.functions.caption(fn)));
    const columns = lens.base
      ? [changeColumn(lens, "Change", weight), ...sideColumns(lens, lens.base, weight)]
      : costColumns(lens, "Total", (fn) => weight(lens.now, fn));
    return tabulate(caption, rows.sort((a, b) => b[1] - a[1] || a[0] - b[0]).map(([fn]) => fn), columns);
  });
  const note = "It recurses. A stack counts once for each call in it, so the rows can add up to more than its total.";
  const recurses = outermostNodes(scene.tree, (fn) => fn === selected).some((node) => {
    return scene.tree.fn.subarray(node + 1, scene.tree.end[node]).includes(selected);
  });
  return [...(recurses ? [create("p.note", note)] : []), create("div.pair", ...tables)];
}
