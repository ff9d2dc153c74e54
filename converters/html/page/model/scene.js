// All that follows from a state. A scene takes over from the one before it whatever the change left alone.
import { formatShare } from "./format.js";
import { isCode } from "./functions.js";
import { CalleeGraph, CallerGraph, followPath, pathText } from "./graphs.js";
import { Lens } from "./lens.js";
import { Marks, searchFunctions } from "./search.js";
import { parseSelection } from "./selection.js";
import { applySteps, parseSteps } from "./steps.js";
import { threadChoices } from "./threads.js";
import { foldTree, outermostNodes } from "./tree.js";
/** @import { State } from "./address.js" */
/** @import { Frame, Graph } from "./graphs.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Search } from "./search.js" */
/** @import { ThreadChoice } from "./threads.js" */
/** @import { Tree } from "./tree.js" */

/** @type {(keyof State)[]} */
export const SAMPLE_KEYS = ["steps", "metric", "threads", "label", "time"];

export class Scene {
  /**
   * @param {Profile} profile
   * @param {State} state
   * @param {Scene} [previous]
   */
  constructor(profile, state, previous) {
    const { functions } = profile;
    this.profile = profile;
    this.state = state;
    /** @type {(...keys: (keyof State)[]) => Scene | undefined} */
    const alike = (...keys) => (this.agrees(previous, keys) ? previous : undefined);

    /** @type {Map<string, ThreadChoice>} */
    this.threadChoices = previous?.threadChoices ?? threadChoices(profile);
    this.steps = parseSteps(functions, state.steps);
    this.selection = parseSelection(profile, this.threadChoices, state);
    /** @type {Tree} */
    this.tree = alike("steps")?.tree ?? foldTree(profile, applySteps(profile, this.steps));
    /** @type {Lens} */
    this.lens = alike(...SAMPLE_KEYS)?.lens ?? new Lens(profile, this.tree, this.selection, this.steps.length > 0);
    const { column } = this.lens.shown;
    const canColour = state.colour === "change" ? this.lens.base : state.colour === "ipc" && this.lens.ipc;
    this.colouring = canColour ? state.colour : "kind";

    this.selected = functions.find(state.select);
    this.subject = functions.find(state.of);
    const hasSubject = this.subject >= 0 && (state.view === "callers" || state.view === "callees");
    this.view = hasSubject || state.view === "inverted" ? state.view : "down";
    /** What sets the widths. In a comparison, a function's callers or callees come from the side that has it. */
    this.measure = hasSubject ? this.lens.measureWith(this.subject) : this.lens.shown;
    /** @type {CalleeGraph} */
    this.topDown =
      alike(...SAMPLE_KEYS)?.topDown ?? new CalleeGraph(this.tree, column, { fn: this.tree.fn[0], nodes: [0] });
    this.scope = followPath(functions, this.topDown, state.zoom);
    /** @type {Graph} */
    this.graph = alike(...SAMPLE_KEYS, "view", "of", "zoom")?.graph ?? this.newGraph();
    this.zoom = this.view === "down" ? this.scope : followPath(functions, this.graph, state.inner);
    /** @type {Frame | null} the frame at which the selected function was selected */
    this.cursor = [followPath(functions, this.graph, state.at), this.zoom].find(({ fn }) => fn === this.selected) ?? null;

    /** @type {Search | null} */
    this.search = alike("search")?.search ?? searchFunctions(functions, state.search);
    this.matches = this.search?.matches ?? null;
    /** @type {Marks | null} the matches, or else the selected function */
    this.marks = alike(...SAMPLE_KEYS, "view", "of", "search", this.matches ? "search" : "select")?.marks ?? this.newMarks();
    /** @type {ReturnType<Marks["places"]> | undefined} their frames, once a reader steps through them */
    this.places = this.marks === previous?.marks && this.graph === previous.graph ? previous.places : undefined;
  }

  /**
   * @param {Scene | null | undefined} other
   * @param {(keyof State)[]} keys
   * @returns {boolean}
   */
  agrees(other, keys) {
    return keys.every((key) => other?.state[key] === this.state[key]);
  }

  /** @returns {Graph} */
  newGraph() {
    const { tree, lens } = this;
    if (this.view === "down") return this.topDown;
    if (this.view !== "inverted") return this.graphAround(this.subject, this.view);
    const [top] = this.scope.nodes;
    const measures = [lens.now, lens.base, lens.ipc?.cycles, lens.ipc?.instructions].flatMap((one) => one ?? []);
    const nodes = [];
    for (let node = top; node < tree.end[top]; node++) {
      if (measures.some(({ column }) => column.self(node) > 0)) nodes.push(node);
    }
    return new CallerGraph(tree, lens.shown.column, { fn: tree.fn[0], nodes }, "self");
  }

  /**
   * A function's callers or callees, merged over all its places. Where it recurses, the callers are those of its
   * outermost call, and the callees those of its innermost.
   * @param {number} fn
   * @param {string} side "callers" or "callees"
   * @returns {Graph}
   */
  graphAround(fn, side) {
    const { tree, measure } = this;
    if (side === "callers") {
      return new CallerGraph(tree, measure.column, { fn, nodes: outermostNodes(tree, (other) => other === fn) }, "total");
    }
    const nodes = [];
    for (let node = tree.fn.indexOf(fn); node >= 0; node = tree.fn.indexOf(fn, node + 1)) nodes.push(node);
    return new CalleeGraph(tree, measure.column, { fn, nodes });
  }

  /** @returns {Marks | null} */
  newMarks() {
    const isMarked = this.matches ?? new Uint8Array(this.profile.functions.count);
    if (!this.matches) {
      if (this.selected < 0 || !isCode(this.profile.functions.caption(this.selected))) return null;
      isMarked[this.selected] = 1;
    }
    return new Marks(this.tree, this.measure.column, isMarked);
  }

  /**
   * The marked frame that follows the cursor by size, or comes before it. From the last, it starts over.
   * @param {1 | -1} direction
   * @returns {Frame | undefined}
   */
  nextPlace(direction) {
    const frames = (this.places ??= this.marks?.places(this.graph))?.frames ?? [];
    const at = this.placeOfCursor();
    return frames.at(at < 0 ? Math.min(direction, 0) : (at + direction) % frames.length);
  }

  /** -1 if it is at none. */
  placeOfCursor() {
    return this.places?.frames.findIndex((frame) => frame === this.cursor) ?? -1;
  }

  /**
   * A share of all that the graph is drawn from.
   * @param {number} weight
   */
  share(weight) {
    return formatShare(weight, this.measure.whole);
  }

  /**
   * The change of state that selects a frame of the graph.
   * @param {Frame} frame
   * @returns {Partial<State>}
   */
  pointingAt(frame) {
    const { functions } = this.profile;
    return { select: functions.tokens[frame.fn], at: pathText(functions, frame) };
  }

  /**
   * The change of state that zooms to a frame of the graph.
   * @param {Frame} frame
   * @returns {Partial<State>}
   */
  zoomingTo(frame) {
    const path = pathText(this.profile.functions, frame);
    return this.view === "down" ? { zoom: path } : { inner: path };
  }

  /**
   * The change of state that selects a function from a table. A graph of callers or callees follows it.
   * @param {number} fn
   * @returns {Partial<State>}
   */
  selecting(fn) {
    const select = this.profile.functions.tokens[fn];
    const at = fn === this.selected ? this.state.at : "";
    return this.view === "down" || this.view === "inverted" ? { select, at } : { select, at: "", of: select, inner: "" };
  }

  /**
   * The change of state to another view. With nothing selected, callers and callees are those of the costliest.
   * @param {string} view
   * @returns {Partial<State>}
   */
  viewing(view) {
    if (view === "down" || view === "inverted") return { view, of: "", inner: "", at: "" };
    const { self } = this.lens.shown.costs;
    const fn = this.selected > -1 ? this.selected : self.reduce((best, cost, id) => (cost > self[best] ? id : best), 0);
    const token = this.profile.functions.tokens[fn];
    return { view, of: token, select: token, inner: "", at: "" };
  }
}
