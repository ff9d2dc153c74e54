// The flame graph under the pointer, the finger and the keys.
import { childrenOf, pathTo } from "../model/graphs.js";
import { showInspector, showTooltip } from "./details.js";
import { element, part } from "./dom.js";
import { FlameCanvas, ROW_HEIGHT } from "./graph_canvas.js";
import { openMenu } from "./menu.js";
/** @import { App } from "../app.js" */
/** @import { Frame } from "../model/graphs.js" */
/** @import { Scene } from "../model/scene.js" */

/** A match is zoomed towards until it is this many pixels wide. */
const NARROWEST_MATCH = 12;

export class GraphView {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.flame = new FlameCanvas(part("scroller"), element("graph", HTMLCanvasElement));
    /** @type {Frame | null} */
    this.hovered = null;
    /** @type {{clientX: number, clientY: number} | null} where a mouse is */
    this.pointer = null;
    this.isTouch = false;
    this.listen();
  }

  /**
   * @param {Scene} scene
   * @param {Scene | null} previous
   */
  show(scene, previous) {
    const { flame } = this;
    part("empty").hidden = scene.graph.root.width > 0;
    flame.layOut(scene);
    if (!scene.agrees(previous, ["view", "of", "zoom", "inner"])) {
      flame.scroller.scrollTop = (scene.zoom.depth - 3) * ROW_HEIGHT;
    }
    showInspector(scene);
    this.hover();
    this.paint();
  }

  paint() {
    this.flame.paint(this.app.scene, [this.app.scene.cursor, this.hovered]);
  }

  focus() {
    this.flame.canvas.focus({ preventScroll: true });
  }

  /** Says whether another frame is now under the mouse, which scrolling and zooming also bring about. */
  hover() {
    const before = this.hovered;
    this.hovered = this.pointer && this.flame.frameAt(this.pointer);
    this.flame.canvas.style.cursor = this.hovered ? "pointer" : "";
    showTooltip(this.app.scene, this.hovered, this.pointer ?? { clientX: 0, clientY: 0 });
    return this.hovered !== before;
  }

  /**
   * @param {Frame} frame
   * @param {Frame} [zoom]
   */
  select(frame, zoom) {
    const { scene } = this.app;
    const change = { ...scene.pointingAt(frame), ...(zoom && scene.zoomingTo(zoom)) };
    this.app.go(change, zoom && zoom !== scene.zoom ? "push" : "replace");
  }

  /**
   * For the keys, which the mouse's tooltip would only be in the way of.
   * @param {Frame | null | undefined} frame
   * @param {Frame} [zoom]
   */
  moveTo(frame, zoom) {
    if (!frame) return;
    this.pointer = null;
    this.select(frame, zoom);
    this.flame.reveal(frame);
    const { scene } = this.app;
    part("spoken").textContent = `${scene.profile.functions.shortName(frame.fn)}, ${scene.share(frame.width)}, level ${frame.depth}`;
  }

  resetZoom() {
    this.app.go(this.app.scene.zoomingTo(this.app.scene.graph.root));
    this.flame.scroller.scrollTop = 0;
  }

  /** @param {1 | -1} direction */
  stepToMatch(direction) {
    const { zoom } = this.app.scene;
    const match = this.app.scene.nextPlace(direction);
    if (!match) return;
    const path = pathTo(match);
    const { clientWidth } = this.flame.spacer;
    /** @type {(frame: Frame) => boolean} */
    const showsMatch = (frame) => (match.width / frame.width) * clientWidth >= NARROWEST_MATCH;
    this.moveTo(match, path.includes(zoom) && showsMatch(zoom) ? zoom : path.find(showsMatch));
  }

  /**
   * Where an arrow key leads from the cursor.
   * @param {string} key
   * @returns {Frame | null | undefined}
   */
  neighbour(key) {
    const { cursor, zoom, graph } = this.app.scene;
    if (!cursor || !this.flame.framesInRow(cursor.depth).includes(cursor)) return zoom;
    if (key === "ArrowUp") return cursor.parent;
    if (key === "ArrowDown") {
      const widest = [...childrenOf(graph, cursor)].sort((a, b) => b.width - a.width)[0];
      return cursor.depth < zoom.depth ? pathTo(zoom)[cursor.depth + 1] : widest;
    }
    const row = this.flame.framesInRow(cursor.depth);
    return row[row.indexOf(cursor) + (key === "ArrowLeft" ? -1 : 1)];
  }

  /**
   * Past the last frame that is drawn, the graph zooms in, so that the keys reach every frame.
   * @param {string} key
   */
  walk(key) {
    const { flame } = this;
    const { cursor, graph, zoom } = this.app.scene;
    const isAcross = key === "ArrowLeft" || key === "ArrowRight";
    const siblings = isAcross && cursor?.parent && cursor.depth <= zoom.depth ? childrenOf(graph, cursor.parent) : [];
    const beside = cursor && siblings[siblings.indexOf(cursor) + (key === "ArrowLeft" ? -1 : 1)];
    const frame = beside ?? this.neighbour(key);
    if (frame) this.moveTo(frame, flame.framesInRow(frame.depth).includes(frame) ? undefined : frame);
  }

  listen() {
    const { canvas, scroller } = this.flame;
    canvas.onpointerdown = (event) => (this.isTouch = event.pointerType === "touch");
    canvas.onpointermove = canvas.onpointerleave = (event) => {
      this.pointer = event.type === "pointermove" && event.pointerType !== "touch" ? event : null;
      if (this.hover()) this.paint();
    };
    canvas.onclick = (event) => {
      const { cursor } = this.app.scene;
      // The first click of a double one has zoomed and scrolled, and so another frame is under the pointer by now.
      const frame = event.detail > 1 && !this.isTouch ? null : this.flame.frameAt(event);
      // A finger cannot hover, so its first tap only selects.
      if (frame) this.select(frame, this.isTouch && frame !== cursor ? undefined : frame);
    };
    canvas.oncontextmenu = (event) => {
      const frame = this.flame.frameAt(event);
      if (!frame) return;
      event.preventDefault();
      this.pointer = null;
      this.select(frame);
      openMenu(this.app, { x: event.clientX, y: event.clientY });
    };
    scroller.onscroll = () => {
      this.hover();
      this.paint();
    };
  }
}
