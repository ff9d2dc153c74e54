// The selected function line by line, with its source if the page carries that.
import { lineCosts } from "../model/lines.js";
import { create } from "./dom.js";
import { figureCell, headerCell } from "./table.js";
/** @import { Lens } from "../model/lens.js" */
/** @import { LineCost } from "../model/lines.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { TableColumn } from "./table.js" */

/**
 * Self and total, which are blank where there is none.
 * @template Row
 * @param {Lens} lens
 * @param {(row: Row) => {self: number, total: number} | undefined} costOf
 * @param {number} most what fills a bar
 * @returns {TableColumn<Row>[]}
 */
export function listingCostColumns(lens, costOf, most) {
  /** @type {(title: string, cost: "self" | "total") => TableColumn<Row>[]} */
  const pair = (title, cost) => {
    /** @type {(row: Row) => number} */
    const weight = (row) => costOf(row)?.[cost] ?? 0;
    return [
      { title, style: "share", text: (row) => (weight(row) ? lens.share(weight(row)) : ""), bar: (row) => weight(row) / most },
      { title: "Weight", style: "amount", text: (row) => (weight(row) ? lens.amount(weight(row)) : "") },
    ];
  };
  return [...pair("Self", "self"), ...pair("Total", "total")];
}

/**
 * The embedded lines of a file that lie from the function's head to just past its last line that ran.
 * @param {Scene} scene
 * @param {string} file
 * @param {number[]} ran
 */
function sourceAround({ profile, selected }, file, ran) {
  const head = profile.functions.caption(selected);
  const first = ran.reduce((a, b) => Math.min(a, b), head.file === file && head.line ? head.line : Infinity);
  const last = ran.reduce((a, b) => Math.max(a, b + 3), 0);
  const lines = (profile.data.excerpts ?? []).flatMap(([path, excerpt]) => (path === file ? excerpt : []));
  return new Map(lines.filter(([line]) => line >= first && line <= last));
}

/**
 * @param {Scene} scene
 * @param {string} file
 * @param {Map<number, LineCost>} costs
 * @param {LineCost} hottest of all files
 */
function listing(scene, file, costs, hottest) {
  const { lens } = scene;
  const source = sourceAround(scene, file, [...costs.keys()].filter(Boolean));
  /** @type {TableColumn<number>[]} */
  const columns = [
    ...listingCostColumns(lens, (/** @type {number} */ line) => costs.get(line), hottest.total),
    { title: "Line", style: "line", text: (line) => String(line || "?") },
    { title: "Source", style: "source", text: (line) => source.get(line) ?? "" },
  ];
  const lines = [...new Set([...costs.keys(), ...source.keys()])].sort((a, b) => a - b);
  const body = create("tbody");
  lines.forEach((line, index) => {
    const follows = !source.size || !index || lines[index - 1] === line - 1;
    const row = create(follows ? "tr" : "tr.gap", ...columns.map((column) => figureCell(column, line)));
    if (costs.get(line) === hottest) row.setAttribute("aria-current", "true");
    body.append(row);
  });
  const head = create("thead", create("tr", ...columns.map((column) => headerCell(column, undefined))));
  const table = create("div.ranked.listing", create("table", create("caption", file || "Unknown file"), head, body));
  if (source.size || !file) return [table];
  const why = scene.profile.data.excerpts
    ? "Its source is not in the page: the function is not hot, or its file could not be read."
    : "Convert with --embed-source to see the text of the lines.";
  return [table, create("p.note", why)];
}

/** @param {Scene} scene */
export function linesPane(scene) {
  const { profile, tree, lens, selected } = scene;
  if (selected < 0) return [create("p.note", "Select a function to see the cost of its lines.")];
  const files = [...lineCosts(profile, tree.links, lens.shown.column, selected)];
  if (!files.length) return [create("p.note", "It has no samples in this selection.")];
  if (files.every(([, costs]) => costs.size === 1 && costs.has(0))) {
    return [create("p.note", "It has no line information: build it with -g, or install its debug symbols.")];
  }
  const [hottest] = files.flatMap(([, costs]) => [...costs.values()]).sort((a, b) => b.total - a.total || b.self - a.self);
  return files.flatMap(([file, costs]) => listing(scene, file, costs, hottest));
}
