// The strip of activity, in which the pointer or the keys select a span of time.
import { activityLanes, laneKinds } from "../model/activity.js";
import { SAMPLE_KEYS } from "../model/scene.js";
import { bucketSeconds, currentMetric, parseSpan } from "../model/selection.js";
import { button, create, element, part, refill } from "./dom.js";
import { laneHeight, paintStrip } from "./strip_canvas.js";
import { dropDown } from "./toolbar.js";
/** @import { App } from "../app.js" */
/** @import { Lane } from "../model/activity.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { Span } from "../model/selection.js" */

/** A pointer that moves less than this many pixels has clicked, which selects all of the time again. */
const SHORTEST_DRAG = 3;

export class Strip {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.canvas = element("strip", HTMLCanvasElement);
    this.from = element("from", HTMLInputElement);
    this.to = element("to", HTMLInputElement);
    /** @type {[string, string][]} */
    const splits = [["together", ""]];
    for (const kind of app.profile.data.threads.length > 1 ? laneKinds(app.profile) : []) splits.push([`by ${kind}`, kind]);
    this.split = dropDown("split", splits, (lanes) => app.go({ lanes }));
    /** @type {Lane[]} */
    this.lanes = [];
    /** @type {number | null} */
    this.dragStart = null;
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
    // The lanes cover all of the time, whatever the span.
    if (!scene.agrees(previous, [...SAMPLE_KEYS.filter((key) => key !== "time"), "lanes", "search", "select"])) {
      this.lanes = activityLanes(scene);
    }
    this.split.value = this.lanes[0].key ? state.lanes : "";
    const names = (this.lanes[0].key ? this.lanes : []).map(({ name, key }) => {
      const label = key ? button(name, () => this.app.go({ threads: key })) : create("span", name);
      label.dataset.key = key;
      label.style.height = `${laneHeight(this.lanes.length)}px`;
      return Object.assign(label, { title: name });
    });
    refill(part("lanes"), names);
    this.paint(selection.span);
  }

  /** @param {Span | null} span */
  paint(span) {
    const { data, bucketCount } = this.app.profile;
    this.from.value = bucketSeconds(data, span?.first ?? 0);
    this.to.value = bucketSeconds(data, span?.end ?? bucketCount);
    paintStrip(this.canvas, this.app.scene, this.lanes, span);
  }

  /**
   * @param {Span | null} span
   * @param {"push" | "replace"} [how]
   */
  select(span, how) {
    const { data, bucketCount } = this.app.profile;
    const isPart = span && span.end - span.first < bucketCount;
    this.app.go({ time: isPart ? `${bucketSeconds(data, span.first)},${bucketSeconds(data, span.end)}` : "" }, how);
  }

  /**
   * @param {number} x in the window
   * @returns {Span | null}
   */
  draggedTo(x) {
    if (this.dragStart === null || Math.abs(x - this.dragStart) < SHORTEST_DRAG) return null;
    const { bucketCount } = this.app.profile;
    const { left, width } = this.canvas.getBoundingClientRect();
    const [first, last] = [Math.min(x, this.dragStart), Math.max(x, this.dragStart)].map((end) => {
      return Math.max(0, Math.min(bucketCount - 1, Math.floor(((end - left) / width) * bucketCount)));
    });
    return { first, end: last + 1 };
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
      this.dragStart = event.clientX;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => this.dragStart !== null && this.paint(this.draggedTo(event.clientX));
    canvas.onpointerup = (event) => {
      if (this.dragStart !== null) this.select(this.draggedTo(event.clientX));
      this.dragStart = null;
    };
    canvas.onpointercancel = () => {
      this.dragStart = null;
      this.paint(app.scene.selection.span);
    };
    canvas.onkeydown = (event) => this.press(event);
    this.from.onchange = this.to.onchange = () => {
      const times = [this.from.value, this.to.value].map(parseFloat).sort((a, b) => a - b);
      this.select(parseSpan(app.profile, times.join()));
    };
  }
}
