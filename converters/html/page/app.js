// Holds the scene, and has every view show it. Views change nothing themselves: they ask for another state.
import { formatAddress, openingState, parseAddress } from "./model/address.js";
import { readProfile } from "./model/profile.js";
import { Scene } from "./model/scene.js";
import { Dock } from "./views/dock.js";
import { element, openAt, part, pointBelow } from "./views/dom.js";
import { GraphView } from "./views/graph.js";
import { showCaptions, showHeading } from "./views/heading.js";
import { actionForKey } from "./views/keys.js";
import { Picker } from "./views/picker.js";
import { Strip } from "./views/strip.js";
import { Toolbar } from "./views/toolbar.js";
/** @import { State } from "./model/address.js" */
/** @import { Profile } from "./model/profile.js" */

/** Browsers refuse a page that changes its address more often than about this. */
const SCROLL_RECORD_MS = 400;

const PREFERS_DARK = matchMedia("(prefers-color-scheme: dark)");

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}

/**
 * @param {string} fragment
 * @param {"push" | "replace"} how
 */
function writeAddress(fragment, how) {
  if (fragment === location.hash.slice(1)) return;
  try {
    history[how === "push" ? "pushState" : "replaceState"](null, "", `#${fragment}`);
  } catch {
    // A sandboxed frame has no history of its own, and the page works without one.
  }
}

function stageSize() {
  return `${part("stage").clientWidth} ${part("stage").clientHeight}`;
}

export class App {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.opening = openingState(profile);
    this.scene = new Scene(profile, this.addressed());
    /** @type {Toolbar} */
    this.toolbar = new Toolbar(this);
    /** @type {Picker} */
    this.picker = new Picker(this);
    /** @type {Strip} */
    this.strip = new Strip(this);
    /** @type {Dock} */
    this.dock = new Dock(this);
    /** @type {GraphView} */
    this.graph = new GraphView(this);
    this.drawnSize = "";
    /** @type {number | undefined} */
    this.scrollTimer = undefined;
    showHeading(profile.data);
    this.show(null);
    this.restoreScrolls();
    this.listen();
  }

  addressed() {
    return parseAddress(location.hash.slice(1), this.opening);
  }

  /**
   * @param {Partial<State>} change
   * @param {"push" | "replace"} [how] a change that is too slight to go back to replaces the entry in the history
   */
  go(change, how = "push") {
    if (how === "push") this.record("replace");
    this.enter({ ...this.scene.state, ...change });
    this.record(how);
  }

  /** @param {"push" | "replace"} how */
  record(how) {
    const [top, row] = [part("scroller"), part("pane")].map(({ scrollTop }) => String(Math.round(scrollTop)));
    writeAddress(formatAddress({ ...this.scene.state, top, row }, this.opening), how);
  }

  recordScroll() {
    if (this.scrollTimer !== undefined) return;
    this.record("replace");
    this.scrollTimer = setTimeout(() => {
      this.scrollTimer = undefined;
      this.record("replace");
    }, SCROLL_RECORD_MS);
  }

  restoreScrolls() {
    part("scroller").scrollTop = Number(this.scene.state.top);
    part("pane").scrollTop = Number(this.scene.state.row);
    this.graph.paint();
  }

  /** @param {State} state */
  enter(state) {
    const previous = this.scene;
    this.scene = new Scene(this.profile, state, previous);
    this.show(previous);
  }

  /**
   * The graph comes last, as it takes the room that the others leave.
   * @param {Scene | null} previous
   */
  show(previous) {
    showCaptions(this.scene);
    for (const view of [this.toolbar, this.picker, this.dock, this.strip]) view.show(this.scene, previous);
    this.drawnSize = stageSize();
    this.graph.show(this.scene, previous);
  }

  redraw() {
    this.drawnSize = stageSize();
    this.strip.show(this.scene, this.scene);
    this.graph.flame.layOut(this.scene);
    this.graph.paint();
  }

  switchTheme(isDark = document.documentElement.dataset.theme !== "dark") {
    setTheme(isDark);
    this.redraw();
  }

  listen() {
    part("theme").onclick = () => this.switchTheme();
    part("help").onclick = () => openAt(element("keys", HTMLDialogElement), pointBelow(part("help")));
    PREFERS_DARK.onchange = () => this.switchTheme(PREFERS_DARK.matches);
    new ResizeObserver(() => this.drawnSize === stageSize() || this.redraw()).observe(part("stage"));
    for (const id of ["scroller", "pane"]) part(id).addEventListener("scroll", () => this.recordScroll());
    window.onpopstate = () => {
      this.enter(this.addressed());
      this.restoreScrolls();
    };
    document.onkeydown = (event) => {
      const action = event.defaultPrevented ? undefined : actionForKey(this, event);
      if (action) event.preventDefault();
      action?.();
    };
  }
}

setTheme(PREFERS_DARK.matches);
document.addEventListener("DOMContentLoaded", async () => {
  try {
    new App(await readProfile(JSON.parse(element("data", HTMLScriptElement).text)));
  } catch (error) {
    part("status").textContent = `This file is damaged, or the browser is too old: ${error}`;
  }
  document.body.setAttribute("aria-busy", "false");
});
