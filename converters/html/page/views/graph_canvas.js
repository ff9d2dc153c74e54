// Lays a graph out in rows and paints those in view. The canvas is one screen high however deep the graph is.
import { frameColour } from "../model/colours.js";
import { childrenOf, pathTo } from "../model/graphs.js";
import { blankCanvas, themeColours } from "./dom.js";
/** @import { Frame } from "../model/graphs.js" */
/** @import { Scene } from "../model/scene.js" */

export const ROW_HEIGHT = 20;
const TEXT_INSET = 4;
const NARROWEST_FRAME = 1;
const FONT = '11.5px ui-monospace, Menlo, "DejaVu Sans Mono", monospace';
const INK = "#1f2328";

/**
 * In pixels. A box without a frame stands for `narrow` neighbours that are each too narrow to draw.
 * @typedef {{frame: Frame | null, x: number, width: number, narrow: Frame[], colour: string}} Box
 */

/** @typedef {ReturnType<typeof themeColours> & {characterWidth: number}} Brush */

export class FlameCanvas {
  /**
   * @param {HTMLElement} scroller holds a spacer as high as the graph, which holds the canvas
   * @param {HTMLCanvasElement} canvas
   */
  constructor(scroller, canvas) {
    this.scroller = scroller;
    this.spacer = /** @type {HTMLElement} */ (canvas.parentElement);
    this.canvas = canvas;
    /** @type {Box[][]} */
    this.rows = [];
    /** @type {number[][]} by row, where frames too narrow to draw hold a mark */
    this.pins = [];
    this.pixelsPerWeight = 0;
  }

  /** @param {Scene} scene */
  layOut({ graph, zoom }) {
    const width = this.spacer.clientWidth;
    this.rows = zoom.width ? pathTo(zoom).map((frame) => [{ frame, x: 0, width, narrow: [], colour: "" }]) : [];
    const scale = (this.pixelsPerWeight = width / zoom.width);
    for (let depth = zoom.depth; depth < this.rows.length; depth++) {
      /** @type {Box[]} */
      const row = [];
      for (const { frame } of this.rows[depth]) {
        /** @type {Box | null} */
        let rest = null;
        for (const child of frame ? childrenOf(graph, frame) : []) {
          const x = (child.start - zoom.start) * scale;
          if (child.width * scale >= NARROWEST_FRAME) {
            row.push({ frame: child, x, width: child.width * scale, narrow: [], colour: "" });
            rest = null;
            continue;
          }
          if (!rest) row.push((rest = { frame: null, x, width: 0, narrow: [], colour: "" }));
          rest.width += child.width * scale;
          rest.narrow.push(child);
        }
      }
      if (row.length) this.rows.push(row);
    }
    this.pins = [];
    this.spacer.style.height = `${this.rows.length * ROW_HEIGHT}px`;
  }

  /**
   * @param {Scene} scene
   * @param {(Frame | null)[]} outlined
   */
  paint(scene, outlined) {
    const { marks, graph, zoom } = scene;
    const { scrollTop, clientHeight } = this.scroller;
    const height = Math.min(clientHeight, this.rows.length * ROW_HEIGHT);
    const context = blankCanvas(this.canvas, this.spacer.clientWidth, height);
    context.font = FONT;
    const brush = { ...themeColours(), characterWidth: context.measureText("m").width };
    const end = Math.min(this.rows.length, (scrollTop + height) / ROW_HEIGHT);
    for (let depth = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT)); depth < end; depth++) {
      const y = depth * ROW_HEIGHT - Math.round(scrollTop);
      for (const box of this.rows[depth]) {
        paintBox(context, scene, brush, box, y);
        if (!box.frame || !outlined.includes(box.frame)) continue;
        context.strokeStyle = brush.ink;
        context.lineWidth = 1.5;
        context.stroke();
      }
      this.pins[depth] ??= this.rows[depth]
        .flatMap(({ narrow }) => narrow.filter((frame) => marks?.within(graph, frame)))
        .map(({ start }) => Math.floor((start - zoom.start) * this.pixelsPerWeight));
      context.fillStyle = scene.matches ? brush.match : brush.ink;
      const inset = scene.matches ? 0 : ROW_HEIGHT - 4;
      for (const x of this.pins[depth]) context.fillRect(Math.max(0, x - 1), y + inset, 2, ROW_HEIGHT - 1 - inset);
    }
  }

  /** @param {{clientX: number, clientY: number}} point */
  frameAt({ clientX, clientY }) {
    const { left, top } = this.spacer.getBoundingClientRect();
    const row = this.rows[Math.floor((clientY - top) / ROW_HEIGHT)];
    return row?.find(({ x, width }) => clientX - left >= x && clientX - left < x + width)?.frame ?? null;
  }

  /**
   * The frames that are drawn at a depth, from left to right.
   * @param {number} depth
   */
  framesInRow(depth) {
    return (this.rows[depth] ?? []).flatMap(({ frame }) => frame ?? []);
  }

  /**
   * Scrolls until the frame and a few rows under it are in view, and returns its lower left corner in the window.
   * @param {Frame} frame
   */
  reveal(frame) {
    const { scroller } = this;
    const top = frame.depth * ROW_HEIGHT;
    scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, top + 4 * ROW_HEIGHT - scroller.clientHeight));
    const box = this.rows[frame.depth]?.find((candidate) => candidate.frame === frame);
    const origin = this.spacer.getBoundingClientRect();
    return { x: origin.x + (box?.x ?? 0), y: origin.y + top + ROW_HEIGHT };
  }
}

/**
 * Leaves the box's outline as the current path.
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Brush} brush
 * @param {Box} box
 * @param {number} y
 */
function paintBox(context, scene, brush, box, y) {
  const { frame, x, width } = box;
  const { matches, zoom, marks } = scene;
  const isMatch = frame && matches?.[frame.fn];
  const isMuted = !frame || (!isMatch && (matches || frame.depth < zoom.depth));
  const drawnWidth = width > 3 ? width - 1 : width * 0.8;
  context.fillStyle = isMuted ? brush.muted : isMatch ? brush.match : (box.colour ||= frameColour(scene, frame));
  context.beginPath();
  if (width > 8) context.roundRect(x, y, drawnWidth, ROW_HEIGHT - 1, 2.5);
  else context.rect(x, y, drawnWidth, ROW_HEIGHT - 1);
  context.fill();
  if (!frame) return;
  context.fillStyle = isMuted ? brush.ink : INK;
  if (!matches && marks?.isMarked[frame.fn]) context.fillRect(x, y + ROW_HEIGHT - 3, drawnWidth, 2);
  const columns = Math.floor((width - 2 * TEXT_INSET) / brush.characterWidth);
  if (columns < 3) return;
  const { forms } = scene.profile.functions.caption(frame.fn);
  const fitted = forms.find(({ length }) => length <= columns) ?? `${forms.at(-1)?.slice(0, columns - 1)}…`;
  context.fillText(fitted, x + TEXT_INSET, y + ROW_HEIGHT / 2, width - TEXT_INSET);
}
