// The selected function instruction by instruction, between its source lines, with what is cold folded.
import { COUNT_FORMAT } from "../model/format.js";
import { endOfFold, instructionCosts, newLevels, shownInstructions } from "../model/instructions.js";
import { button, create } from "./dom.js";
import { listingCostColumns } from "./lines_pane.js";
import { figureCell, headerCell } from "./table.js";
/** @import { RoutineCosts } from "../model/instructions.js" */
/** @import { Code } from "../model/profile.js" */
/** @import { Scene } from "../model/scene.js" */

const MOST_ROUTINES = 20;
const MOST_CALLEES = 3;
const DEEPEST_INDENT = 8;

/** @typedef {{self: number, total: number}} Cost */

const NO_COST = { self: 0, total: 0 };

class Listing {
  /**
   * @param {Scene} scene
   * @param {Code} code
   * @param {RoutineCosts} listed
   * @param {Cost} hottest of all routines
   */
  constructor({ lens, profile }, code, listed, hottest) {
    this.lens = lens;
    this.functions = profile.functions;
    this.code = code;
    this.listed = listed;
    this.hottest = hottest;
    this.excerpts = profile.data.excerpts ?? [];
    /** @type {Map<string, Map<number, string>>} */
    this.sources = new Map();
    this.isShown = shownInstructions(listed);
    this.targets = new Set(listed.routine.instructions.map(([, , , target]) => target));
    this.columns = listingCostColumns(lens, (/** @type {Cost} */ cost) => cost, hottest.total);
    /** @type {Map<number, HTMLElement>} by instruction; a fold's is under its first */
    this.rows = new Map();
    const { title, address, instructions } = listed.routine;
    const titles = [...this.columns, ...[["Address", "address"], ["Instruction", "source"]].map(([name, style]) => ({ title: name, style }))];
    const head = create("thead", create("tr", ...titles.map((column) => headerCell(column, undefined))));
    const body = create("tbody", this.rowsOf(0, instructions.length));
    this.element = create("div.ranked.listing", create("table", create("caption", title), head, body));
    this.element.style.setProperty("--address-length", String(Math.max(address.length + 1, "Address".length)));
  }

  /**
   * @param {string} tag
   * @param {Cost} cost
   * @param {string} address
   * @param {...(string | Node)} content
   */
  row(tag, cost, address, ...content) {
    const figures = this.columns.map((column) => figureCell(column, cost));
    return create(tag, ...figures, create("td.address", address), create("td.source", ...content));
  }

  /**
   * @param {number} from
   * @param {number} end
   */
  rowsOf(from, end) {
    const { instructions } = this.listed.routine;
    const rows = new DocumentFragment();
    for (let index = from, before = -1; index < end; ) {
      const [isShown, place] = [this.isShown[index], instructions[index][4]];
      const row = isShown ? this.instructionRow(index) : this.foldRow(index);
      rows.append(...(isShown ? newLevels(this.code, place, before) : []).map((level) => this.sourceRow(level)), row);
      this.rows.set(index, Object.assign(row, { tabIndex: -1 }));
      before = isShown ? place : -1;
      index = isShown ? index + 1 : endOfFold(this.isShown, index);
    }
    return rows;
  }

  /** @param {{depth: number, name: string, file: string, line: number}} level */
  sourceRow({ depth, name, file, line }) {
    const source = this.sources.get(file) ?? new Map(this.excerpts.flatMap(([path, lines]) => (path === file ? lines : [])));
    this.sources.set(file, source);
    const inlined = depth ? `${"  ".repeat(Math.min(depth, DEEPEST_INDENT))}inlined ${name} ` : "";
    const place = line ? `${file.split("/").at(-1)}:${line}  ${source.get(line)?.trimStart() ?? ""}` : "";
    return this.row("tr.place", NO_COST, "", (inlined + place).trimEnd());
  }

  /**
   * What ran below an instruction, in the report's words.
   * @param {number} index
   */
  calleesText(index) {
    const callees = [...(this.listed.callees.get(index) ?? [])].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
    const names = callees.slice(0, MOST_CALLEES).map(([fn, weight]) => {
      return this.functions.caption(fn).text + (callees.length > 1 ? ` ${this.lens.share(weight)}` : "");
    });
    const rest = callees.length - names.length;
    return names.length ? `ran ${names.join(", ")}${rest ? ` and ${rest} more` : ""}` : "";
  }

  /** @param {number} index */
  instructionRow(index) {
    const { routine, costs } = this.listed;
    const [distance, text, destination, target] = routine.instructions[index];
    const remark = destination || this.calleesText(index);
    const address = (BigInt(`0x${routine.address}`) + BigInt(distance)).toString(16);
    const remarks = remark ? [create("span.remark", "  ; ", target < 0 ? remark : button(remark, () => this.goTo(target)))] : [];
    const row = this.row("tr", costs.get(index) ?? NO_COST, address, this.targets.has(index) ? "  > " : "    ", text, ...remarks);
    if (costs.get(index) === this.hottest) row.setAttribute("aria-current", "true");
    return row;
  }

  /**
   * It has a cost where the function is inlined among others.
   * @param {number} from
   */
  foldRow(from) {
    const end = endOfFold(this.isShown, from);
    let self = 0;
    for (let index = from; index < end; index++) self += this.listed.costs.get(index)?.self ?? 0;
    const opener = button(`... ${COUNT_FORMAT.format(end - from)} instructions`, () => this.goTo(from));
    return this.row("tr.fold", { self, total: 0 }, "", "    ", opener);
  }

  /**
   * Opens the fold that it is in.
   * @param {number} index
   */
  goTo(index) {
    if (!this.isShown[index]) {
      const [from, end] = [this.isShown.lastIndexOf(1, index) + 1, endOfFold(this.isShown, index)];
      const fold = this.rows.get(from);
      this.isShown.fill(1, from, end);
      fold?.replaceWith(this.rowsOf(from, end));
    }
    this.rows.get(index)?.focus();
  }
}

/** @param {Scene} scene */
export function instructionsPane(scene) {
  const { profile, tree, lens, selected } = scene;
  const { code } = profile.data;
  if (!code) return [create("p.note", "Convert with --embed-code to see instructions.")];
  if (selected < 0) return [create("p.note", "Select a function to see the cost of its instructions.")];
  if (lens.shown !== lens.now) return [create("p.note", "The page does not have the code of the base.")];
  if (!lens.now.costs.total[selected]) return [create("p.note", "It has no samples in this selection.")];
  const routines = instructionCosts(profile, tree.links, lens.now.column, selected);
  if (!routines.length) return [create("p.note", "Its code is not in the page: it is not hot, or its file could not be read.")];
  const listed = routines.slice(0, MOST_ROUTINES);
  const chosen = listed.flatMap(({ costs }) => [...costs.values()].filter(({ isChosen }) => isChosen));
  const [hottest] = chosen.sort((a, b) => b.total - a.total || b.self - a.self);
  const more = routines.length > MOST_ROUTINES ? [`It is in ${routines.length - MOST_ROUTINES} more routines, which cost less.`] : [];
  const notes = [...more, code.note].filter(Boolean).map((note) => create("p.note", note));
  return [...listed.map((costs) => new Listing(scene, code, costs, hottest).element), ...notes];
}
