// The tables under the graph, one pane at a time.
import { SAMPLE_KEYS } from "../model/scene.js";
import { part, partsOf, pointBelow, refill } from "./dom.js";
import { changesPane, functionsPane, nameColumns, neighboursPane } from "./function_panes.js";
import { instructionsPane } from "./instructions_pane.js";
import { linesPane } from "./lines_pane.js";
import { openMenu } from "./menu.js";
import { rankedTable } from "./table.js";
/** @import { App } from "../app.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { Tabulate } from "./function_panes.js" */
/** @import { TableContent } from "./table.js" */

/** @type {Map<string, (scene: Scene, tabulate: Tabulate) => HTMLElement[]>} */
const PANES = new Map([
  ["functions", functionsPane],
  ["changes", changesPane],
  ["neighbours", neighboursPane],
  ["lines", linesPane],
  ["instructions", instructionsPane],
]);

export class Dock {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.pane = part("pane");
    /** @type {Map<string, number>} */
    this.lengths = new Map();
    this.tabs = partsOf(part("panes"), "[data-pane]");
    for (const tab of this.tabs) {
      const { pane = "" } = tab.dataset;
      tab.hidden = (pane === "changes" && !app.profile.compares) || (pane === "instructions" && !app.profile.data.code);
      tab.onclick = () => this.open(pane);
    }
    part("fold").onclick = () => this.fold();
    part("actions").onclick = () => openMenu(app, pointBelow(part("actions")));
    this.pane.oncontextmenu = (event) => {
      const row = event.target instanceof Element ? event.target.closest("tr")?.dataset.row : undefined;
      if (!row) return;
      event.preventDefault();
      app.go({ select: row, at: row === app.scene.state.select ? app.scene.state.at : "" }, "replace");
      openMenu(app, { x: event.clientX, y: event.clientY });
    };
  }

  /** @param {string} pane */
  open(pane) {
    this.fold(false);
    this.app.go({ pane });
  }

  /** @param {boolean} [isFolded] without it, the other way than now */
  fold(isFolded) {
    part("fold").setAttribute("aria-expanded", String(!part("dock").classList.toggle("folded", isFolded)));
  }

  /**
   * @param {Scene} scene
   * @param {Scene | null} previous
   */
  show(scene, previous) {
    const { state, selected } = scene;
    const { functions } = scene.profile;
    if (scene.agrees(previous, [...SAMPLE_KEYS, "pane", "sort", "search", "select"])) return;
    const name = PANES.has(state.pane) ? state.pane : "functions";
    for (const tab of this.tabs) tab.setAttribute("aria-pressed", String(tab.dataset.pane === name));
    const sorting = { by: state.sort, set: (/** @type {string} */ sort) => this.app.go({ sort }, "replace") };
    /** @type {Tabulate} */
    const tabulate = (caption, rows, figures, { isSortable, rowsAtFirst } = {}) => {
      const columns = [...figures, ...nameColumns(functions)];
      /** @type {TableContent<number>} */
      const content = {
        caption, rows, columns, rowsAtFirst,
        chosen: selected,
        sorting: isSortable ? sorting : undefined,
        key: (fn) => functions.tokens[fn],
        choose: (fn) => this.app.go(this.app.scene.selecting(fn)),
      };
      return rankedTable(content, this.lengths);
    };
    // Rows that the reader asked for would slow every later change down.
    const isListing = name === "lines" || name === "instructions";
    const isOfSelected = name === "neighbours" || isListing;
    const hasSameRows = scene.agrees(previous, [...SAMPLE_KEYS, "pane", "sort", "search"]) && !isOfSelected;
    if (!hasSameRows) this.lengths.clear();
    refill(this.pane, PANES.get(name)?.(scene, tabulate) ?? []);
    if (!hasSameRows || selected < 0) this.pane.scrollTop = 0;
    if (isListing || (name === "functions" && hasSameRows)) this.revealChosen();
  }

  /** Within the pane alone: on a phone, scrollIntoView would pull the graph from under the finger. */
  revealChosen() {
    const row = partsOf(this.pane, "[aria-current]")[0]?.getBoundingClientRect();
    const { top, bottom } = this.pane.getBoundingClientRect();
    if (row && (row.top < top + row.height || row.bottom > bottom)) this.pane.scrollTop += row.top - (top + bottom) / 2;
  }
}
