// Ties the controls, the pointer and the keys to the scene.
"use strict";

const NOWHERE = { clientX: 0, clientY: 0 };
const PREFERS_DARK = matchMedia("(prefers-color-scheme: dark)");

class App {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.metrics = metricMenu(profile.data);
    this.threads = threadMenu(profile.data);
    this.colourings = colourMenu(profile.data);
    this.searchBox = element("search", HTMLInputElement);
    this.invertButton = element("invert", HTMLButtonElement);
    this.resetButton = element("reset", HTMLButtonElement);
    this.flame = new FlameCanvas(element("scroller", HTMLElement), element("graph", HTMLCanvasElement));
    this.inverted = profile.data.view.inverted;
    this.scene = this.newScene();

    showHeading(profile.data);
    this.listen();
    this.refresh();
  }

  /** @returns {Scene} */
  newScene() {
    const lens = new Lens(this.profile, {
      ...this.metrics.value,
      threads: this.threads.value,
      colouring: this.colourings.value,
    });
    const graph = this.inverted
      ? new InvertedGraph(this.profile, lens.widths)
      : new TopDownGraph(this.profile.tree, lens.widths);
    return { lens, graph, zoom: graph.root, cursor: null, matches: null };
  }

  /** Shows a new scene. */
  refresh() {
    this.invertButton.ariaPressed = String(this.inverted);
    element("empty", HTMLElement).hidden = this.scene.graph.root.width > 0;
    showLegend(this.scene.lens);
    this.matchCaptions();
    this.zoomTo(this.scene.zoom);
  }

  applyMenus() {
    const { zoom } = this.scene;
    this.scene = this.newScene();
    this.scene.zoom = counterpart(this.scene.graph, zoom);
    this.refresh();
  }

  invert() {
    this.inverted = !this.inverted;
    this.scene = this.newScene();
    this.flame.scroller.scrollTop = 0;
    this.refresh();
  }

  /** @param {Frame} frame */
  zoomTo(frame) {
    const { graph, lens } = this.scene;
    this.scene.zoom = frame;
    this.resetButton.disabled = frame === graph.root;
    const amount = `${formatAmount(frame.width, lens.unit)} (${formatShare(frame.width, graph.root.width)})`;
    element("status", HTMLElement).textContent = `${amount} in ${this.profile.captions[frame.caption].text}`;
    this.flame.layOut(this.scene);
    this.moveCursor(null, NOWHERE);
    this.flame.paint(this.scene);
  }

  /**
   * @param {Frame | null} frame
   * @param {{clientX: number, clientY: number}} point
   */
  moveCursor(frame, point) {
    if (frame !== this.scene.cursor) {
      this.scene.cursor = frame;
      this.flame.paint(this.scene);
    }
    this.flame.canvas.style.cursor = frame ? "pointer" : "";
    showTooltip(this.scene, point);
  }

  /** A pattern without capitals ignores case. */
  matchCaptions() {
    const { scene, profile } = this;
    const pattern = this.searchBox.value;
    const result = element("matched", HTMLElement);
    scene.matches = null;
    result.textContent = "";
    if (!pattern) return;
    let regex;
    try {
      regex = new RegExp(pattern, pattern === pattern.toLowerCase() ? "i" : "");
    } catch {
      result.textContent = "invalid pattern";
      return;
    }
    scene.matches = Uint8Array.from(profile.captions, ({ text, kind }) => Number(kind !== "root" && regex.test(text)));
    const weight = matchedWeight(profile.tree, scene.lens.widths, scene.matches);
    result.textContent = `${formatShare(weight, scene.graph.root.width)} matched`;
  }

  /** @param {string} pattern */
  search(pattern) {
    this.searchBox.value = pattern;
    this.matchCaptions();
    this.flame.paint(this.scene);
  }

  /**
   * Where an arrow key leads from the cursor.
   * @param {string} key
   * @returns {Frame | null | undefined}
   */
  neighbour(key) {
    const { cursor, zoom } = this.scene;
    if (!cursor) return this.flame.framesInRow(zoom.depth)[0];
    if (key === "ArrowUp") return cursor.parent;
    if (key === "ArrowDown") {
      const children = this.flame.framesInRow(cursor.depth + 1).filter(({ parent }) => parent === cursor);
      return children.sort((a, b) => b.width - a.width)[0];
    }
    const row = this.flame.framesInRow(cursor.depth);
    return row[row.indexOf(cursor) + (key === "ArrowLeft" ? -1 : 1)];
  }

  /** @param {Frame | null | undefined} frame */
  select(frame) {
    if (frame) this.moveCursor(frame, this.flame.reveal(frame));
  }

  /** @param {Frame | null} frame */
  zoomAndSelect(frame) {
    if (!frame) return;
    this.zoomTo(frame);
    this.select(frame);
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {(() => void) | undefined}
   */
  actionForKey({ key, target, ctrlKey, metaKey, altKey }) {
    const { zoom, cursor, graph } = this.scene;
    const { canvas } = this.flame;
    const focusSearch = () => this.searchBox.select();
    if (ctrlKey || metaKey || altKey) return key === "f" && !altKey ? focusSearch : undefined;
    if (target === this.searchBox) {
      if (key !== "Enter" && key !== "Escape") return undefined;
      return () => {
        if (key === "Escape") this.search("");
        canvas.focus({ preventScroll: true });
      };
    }
    if (target instanceof HTMLSelectElement) return undefined;
    if (key.startsWith("Arrow")) return () => this.select(this.neighbour(key));
    const isOnControl = target !== canvas && target !== document.body && target !== this.flame.scroller;
    return {
      "/": focusSearch,
      i: () => this.invert(),
      t: () => this.switchTheme(),
      Enter: isOnControl ? undefined : () => this.zoomAndSelect(cursor),
      Backspace: () => this.zoomAndSelect(zoom.parent),
      Escape: () => (zoom === graph.root ? this.search("") : this.zoomTo(graph.root)),
    }[key];
  }

  switchTheme(isDark = document.documentElement.dataset.theme !== "dark") {
    setTheme(isDark);
    this.flame.paint(this.scene);
  }

  listen() {
    const { canvas, scroller } = this.flame;
    for (const { select } of [this.metrics, this.threads, this.colourings]) select.onchange = () => this.applyMenus();
    this.searchBox.oninput = () => this.search(this.searchBox.value);
    this.invertButton.onclick = () => this.invert();
    this.resetButton.onclick = () => this.zoomTo(this.scene.graph.root);
    element("theme", HTMLElement).onclick = () => this.switchTheme();
    canvas.onmousemove = (event) => this.moveCursor(this.flame.frameAt(event), event);
    canvas.onmouseleave = () => this.moveCursor(null, NOWHERE);
    canvas.onclick = (event) => this.zoomTo(this.flame.frameAt(event) ?? this.scene.zoom);
    scroller.onscroll = () => this.flame.paint(this.scene);
    PREFERS_DARK.onchange = () => this.switchTheme(PREFERS_DARK.matches);
    window.onresize = () => this.zoomTo(this.scene.zoom);
    document.onkeydown = (event) => {
      const action = this.actionForKey(event);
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
    element("status", HTMLElement).textContent = `This file is damaged, or the browser is too old: ${error}`;
  }
  document.body.ariaBusy = "false";
});
