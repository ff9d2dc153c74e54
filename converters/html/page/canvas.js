// Lays a graph out in rows and paints those in view. The canvas is one screen high however deep the graph is.
"use strict";

const ROW_HEIGHT = 20;
const TEXT_INSET = 4;
const NARROWEST_FRAME = 1;
const FONT = '11.5px ui-monospace, Menlo, "DejaVu Sans Mono", monospace';
const INK = "#1f2328";
const MATCH_COLOUR = "#e58af0";

/**
 * In pixels. A box without a frame stands for neighbours that are each too narrow to draw.
 * @typedef {{frame: Frame | null, x: number, width: number}} Box
 */

/**
 * @typedef {object} Scene
 * @property {Graph} graph
 * @property {Lens} lens
 * @property {Frame} zoom the frame that fills the width
 * @property {Frame | null} cursor the frame under the pointer, or that the keys have chosen
 * @property {Uint8Array | null} matches by caption, while there is a search
 */

class FlameCanvas {
  /**
   * @param {HTMLElement} scroller holds a spacer as high as the graph, which holds the canvas
   * @param {HTMLCanvasElement} canvas
   */
  constructor(scroller, canvas) {
    this.scroller = scroller;
    this.spacer = /** @type {HTMLElement} */ (canvas.parentElement);
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    /** @type {Box[][]} */
    this.rows = [];
  }

  /** @param {Scene} scene */
  layOut({ graph, zoom }) {
    const width = this.spacer.clientWidth;
    this.rows = zoom.width ? pathTo(zoom).map((frame) => [{ frame, x: 0, width }]) : [];
    const scale = width / zoom.width;
    for (let depth = zoom.depth; depth < this.rows.length; depth++) {
      /** @type {Box[]} */
      const row = [];
      for (const { frame } of this.rows[depth]) {
        /** @type {Box | null} */
        let narrow = null;
        for (const child of frame ? graph.children(frame) : []) {
          const box = { frame: child, x: (child.start - zoom.start) * scale, width: child.width * scale };
          if (box.width >= NARROWEST_FRAME) {
            row.push(box);
            narrow = null;
          } else if (narrow) {
            narrow.width += box.width;
          } else {
            row.push((narrow = { ...box, frame: null }));
          }
        }
      }
      if (row.length) this.rows.push(row);
    }
    this.spacer.style.height = `${this.rows.length * ROW_HEIGHT}px`;
  }

  /** @param {Scene} scene */
  paint(scene) {
    const { canvas, context, scroller } = this;
    const width = this.spacer.clientWidth;
    const height = Math.min(scroller.clientHeight, this.rows.length * ROW_HEIGHT);
    canvas.style.height = `${height}px`;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = FONT;
    context.textBaseline = "middle";
    const style = getComputedStyle(canvas);
    const theme = {
      text: style.color,
      muted: style.getPropertyValue("--muted-frame"),
      characterWidth: context.measureText("m").width,
    };
    const end = Math.min(this.rows.length, (scroller.scrollTop + height) / ROW_HEIGHT);
    for (let depth = Math.max(0, Math.floor(scroller.scrollTop / ROW_HEIGHT)); depth < end; depth++) {
      const y = depth * ROW_HEIGHT - Math.round(scroller.scrollTop);
      for (const box of this.rows[depth]) this.paintBox(scene, theme, box, y);
    }
  }

  /**
   * @param {Scene} scene
   * @param {{text: string, muted: string, characterWidth: number}} theme
   * @param {Box} box
   * @param {number} y
   */
  paintBox({ graph, lens, zoom, cursor, matches }, theme, { frame, x, width }, y) {
    const { context } = this;
    const isMatch = frame && matches?.[frame.caption];
    const isMuted = !frame || (!isMatch && (matches || frame.depth < zoom.depth));
    context.fillStyle = isMuted ? theme.muted : isMatch ? MATCH_COLOUR : lens.colour(graph, frame);
    context.beginPath();
    context.roundRect(x, y, width > 3 ? width - 1 : width * 0.8, ROW_HEIGHT - 1, width > 8 ? 2.5 : 0);
    context.fill();
    if (!frame) return;
    if (frame === cursor) {
      context.strokeStyle = theme.text;
      context.lineWidth = 1.5;
      context.stroke();
    }
    const columns = Math.floor((width - 2 * TEXT_INSET) / theme.characterWidth);
    if (columns < 3) return;
    const { forms } = lens.profile.captions[frame.caption];
    const fitted = forms.find(({ length }) => length <= columns) ?? `${forms.at(-1)?.slice(0, columns - 1)}…`;
    context.fillStyle = isMuted ? theme.text : INK;
    context.fillText(fitted, x + TEXT_INSET, y + ROW_HEIGHT / 2, width - TEXT_INSET);
  }

  /** @param {MouseEvent} event */
  frameAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.scroller.scrollTop) / ROW_HEIGHT)];
    return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.frame ?? null;
  }

  /**
   * The frames that are drawn at a depth, from left to right.
   * @param {number} depth
   */
  framesInRow(depth) {
    return (this.rows[depth] ?? []).flatMap(({ frame }) => frame ?? []);
  }

  /**
   * Scrolls until the frame is in view, and returns its lower left corner in the window.
   * @param {Frame} frame
   */
  reveal(frame) {
    const { scroller } = this;
    const top = frame.depth * ROW_HEIGHT;
    scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, top), top + 4 * ROW_HEIGHT - scroller.clientHeight);
    const box = this.rows[frame.depth]?.find((candidate) => candidate.frame === frame);
    const origin = this.spacer.getBoundingClientRect();
    return { clientX: origin.x + (box?.x ?? 0), clientY: origin.y + top + ROW_HEIGHT / 2 };
  }
}
