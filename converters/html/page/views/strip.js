// The strip of activity, in which the pointer or the keys select a span of time.
import { activityLanes, laneKinds } from "../model/activity.js";
import { SAMPLE_KEYS } from "../model/scene.js";
import { currentMetric } from "../model/selection.js";
import { formatSpan } from "../model/span.js";
import { choosingThreads } from "../model/threads.js";
import { button, create, element, part, refill } from "./dom.js";
import { SpanFields } from "./span_fields.js";
import { laneHeight, paintStrip } from "./strip_canvas.js";
import { dropDown } from "./toolbar.js";
/** @import { App } from "../app.js" */
/** @import { Lane } from "../model/activity.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { Span } from "../model/span.js" */

/** A pointer that moves less than this many pixels has clicked, which selects all of the time again. */
const SHORTEST_DRAG = 3;

/** How many pixels from an edge of the span a pointer takes hold of it. */
const REACH = { mouse: 6, finger: 16 };

export class Strip {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.canvas = element("strip", HTMLCanvasElement);
    this.fields = new SpanFields(app);
    /** @type {[string, string][]} */
    const splits = [["together", ""]];
    for (const kind of app.profile.data.threads.length > 1 ? laneKinds(app.profile) : []) splits.push([`by ${kind}`, kind]);
    this.split = dropDown("split", splits, (lanes) => app.go({ lanes }));
    /** @type {Lane[]} */
    this.lanes = [];
    /** @type {{x: number, anchor: number, isOfEdge: boolean} | null} where it began, and the bucket that stays in */
    this.drag = null;
    this.listen();
  }

  /**
   * @param {Scene} scene
   * @param {Scene | null} previous
   */
  show(scene, previous) {
    const { profile, selection, state } = scene;
    part("time").hidden = !profile.cells[currentMetric(profile, selection.metric)].ticks.item.length;
    if (part("time").hidden) return;
    // The span chooses the lanes, but each covers all of the time.
    const keys = SAMPLE_KEYS.filter((key) => key !== "time" || state.lanes);
    if (!scene.agrees(previous, [...keys, "lanes", "search", "select"])) this.lanes = activityLanes(scene);
    this.split.value = this.lanes[0].key ? state.lanes : "";
    const names = (this.lanes[0].key ? this.lanes : []).map(({ name, key }) => {
      const label = key ? button(name, () => this.app.go(choosingThreads(key))) : create("span", name);
      label.dataset.key = key;
      label.style.height = `${laneHeight(this.lanes.length)}px`;
      return Object.assign(label, { title: name });
    });
    refill(part("lanes"), names);
    this.paint(selection.span);
    // A mere redrawing leaves what is being typed.
    if (scene !== previous) this.fields.show(selection.span);
  }

  /** @param {Span | null} span */
  paint(span) {
    paintStrip(this.canvas, this.app.scene, this.lanes, span);
  }

  /**
   * @param {Span | null} span
   * @param {"push" | "replace"} [how]
   */
  select(span, how) {
    this.app.go({ time: formatSpan(this.app.profile, span) }, how);
  }

  /** @param {number} x in the window */
  bucketAt(x) {
    const { bucketCount } = this.app.profile;
    const { left, width } = this.canvas.getBoundingClientRect();
    return Math.max(0, Math.min(bucketCount - 1, Math.floor(((x - left) / width) * bucketCount)));
  }

  /**
   * If the pointer is at an edge of the span, the bucket at its other end.
   * @param {PointerEvent} event
   */
  oppositeEnd({ clientX, pointerType }) {
    const { span } = this.app.scene.selection;
    if (!span) return undefined;
    const { left, width } = this.canvas.getBoundingClientRect();
    const [toFirst, toEnd] = [span.first, span.end].map((edge) => {
      return Math.abs(left + (edge / this.app.profile.bucketCount) * width - clientX);
    });
    if (Math.min(toFirst, toEnd) > (pointerType === "touch" ? REACH.finger : REACH.mouse)) return undefined;
    return toFirst < toEnd ? span.end - 1 : span.first;
  }

  /**
   * @param {number} x in the window
   * @returns {Span | null}
   */
  draggedTo(x) {
    const { drag } = this;
    if (!drag || Math.abs(x - drag.x) < SHORTEST_DRAG) return drag?.isOfEdge ? this.app.scene.selection.span : null;
    const bucket = this.bucketAt(x);
    return { first: Math.min(bucket, drag.anchor), end: Math.max(bucket, drag.anchor) + 1 };
  }

  /** @param {Span | null} span */
  preview(span) {
    this.paint(span);
    this.fields.show(span);
  }

  /**
   * Left and Right move the span, and with Shift its end. The first press selects the opening tenth.
   * @param {KeyboardEvent} event
   */
  press(event) {
    const { bucketCount } = this.app.profile;
    const { span } = this.app.scene.selection;
    const direction = { ArrowLeft: -1, ArrowRight: 1, Escape: 0 }[event.key];
    if (direction === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (!direction || !span) return this.select(direction ? { first: 0, end: Math.ceil(bucketCount / 10) } : null);
    const wanted = direction * Math.ceil(bucketCount / 100);
    const least = event.shiftKey ? span.first + 1 - span.end : -span.first;
    const step = Math.max(least, Math.min(wanted, bucketCount - span.end));
    this.select({ first: span.first + (event.shiftKey ? 0 : step), end: span.end + step }, "replace");
  }

  listen() {
    const { canvas, app } = this;
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      const opposite = this.oppositeEnd(event);
      this.drag = { x: event.clientX, anchor: opposite ?? this.bucketAt(event.clientX), isOfEdge: opposite !== undefined };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (this.drag) this.preview(this.draggedTo(event.clientX));
      else canvas.style.cursor = this.oppositeEnd(event) === undefined ? "" : "ew-resize";
    };
    canvas.onpointerup = (event) => {
      if (this.drag) this.select(this.draggedTo(event.clientX));
      this.drag = null;
    };
    canvas.onpointercancel = () => {
      this.drag = null;
      this.preview(app.scene.selection.span);
    };
    canvas.onkeydown = (event) => this.press(event);
  }
}
