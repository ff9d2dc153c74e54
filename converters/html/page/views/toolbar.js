// The controls above the graph, and the steps that narrow it, each of which can be undone.
import { COUNT_FORMAT } from "../model/format.js";
import { metricChoices, metricLabel } from "../model/selection.js";
import { bucketSeconds } from "../model/span.js";
import { STEP_LABELS } from "../model/steps.js";
import { button, create, element, nameLine, part, partsOf } from "./dom.js";
/** @import { App } from "../app.js" */
/** @import { State } from "../model/address.js" */
/** @import { Scene } from "../model/scene.js" */

/**
 * A drop-down list, which is hidden when there is nothing to choose.
 * @param {string} id
 * @param {[text: string, value: string][]} entries
 * @param {(value: string) => void} choose
 */
export function dropDown(id, entries, choose) {
  const select = element(id, HTMLSelectElement);
  for (const [text, value] of entries) select.add(new Option(text, value));
  select.onchange = () => choose(select.value);
  /** @type {HTMLElement} */ (select.parentElement).hidden = entries.length < 2;
  return select;
}

/**
 * @param {Scene} scene
 * @returns {[label: (string | Node)[], undoing: Partial<State>][]}
 */
function narrowings({ profile, selection, steps, scope, view }) {
  const { data, functions } = profile;
  /** @type {[(string | Node)[], Partial<State>][]} */
  const list = [];
  if (selection.threads) list.push([[`Only ${selection.threads.kind} ${selection.threads.name}`], { threads: "" }]);
  if (selection.label) list.push([[`Only ${selection.label.name}`], { label: "" }]);
  if (selection.span) {
    const { first, end } = selection.span;
    list.push([[`From ${bucketSeconds(data, first)} to ${bucketSeconds(data, end)} s`], { time: "" }]);
  }
  for (const step of steps) {
    const name = step.kind === "module" ? ["", functions.caption(step.fn).module] : functions.nameParts(step.fn);
    const others = steps.filter((other) => other !== step).map(({ token }) => token);
    list.push([[STEP_LABELS.get(step.kind) ?? "", step.kind === "kernel" ? "" : nameLine(name)], { steps: others.join(".") }]);
  }
  if (view === "inverted" && scope.parent) list.push([["Graph within ", nameLine(functions.nameParts(scope.fn))], { zoom: "" }]);
  return list;
}

/** @param {Scene} scene */
function searchVerdict(scene) {
  const { search, marks } = scene;
  if (!search || !marks) return "";
  if (search.problem) return `bad expression: ${search.problem}`;
  return search.matches.includes(1) ? `${scene.share(marks.weight)} matched` : "no match";
}

/**
 * Such as "2 of 17", while a reader steps through matches or the places of the selected function.
 * @param {Scene} scene
 */
function placeCount(scene) {
  const at = scene.placeOfCursor();
  if (at < 0 || !scene.places) return "";
  const { frames, isAll } = scene.places;
  return `${COUNT_FORMAT.format(at + 1)} of ${COUNT_FORMAT.format(frames.length)}${isAll ? "" : "+"}`;
}

export class Toolbar {
  /** @param {App} app */
  constructor(app) {
    const { data, compares } = app.profile;
    this.app = app;
    const labels = metricChoices(data).map(({ label }) => /** @type {[string, string]} */ ([label, label]));
    this.metrics = dropDown("metric", labels, (metric) => app.go({ metric }));
    /** @type {[string, string][]} */
    const colourings = [["kind of frame", "kind"]];
    if (compares) colourings.unshift(["change", "change"]);
    if (data.ipc) colourings.push(["IPC", "ipc"]);
    this.colourings = dropDown("colouring", colourings, (colour) => app.go({ colour }));
    this.views = partsOf(part("views"), "button");
    for (const view of this.views) view.onclick = () => app.go(app.scene.viewing(view.dataset.view ?? ""));
    this.reset = element("reset", HTMLButtonElement);
    this.reset.onclick = () => app.graph.resetZoom();

    part("next").onclick = () => app.graph.stepToMatch(1);
    this.search = element("search", HTMLInputElement);
    // One search is one entry in the history, however many keys it took.
    this.search.oninput = () => app.go({ search: this.search.value }, app.scene.state.search ? "replace" : "push");
    this.search.onkeydown = (event) => {
      if (event.key === "Enter") app.graph.stepToMatch(event.shiftKey ? -1 : 1);
      if (event.key !== "Escape") return;
      event.preventDefault();
      app.go({ search: "" });
      app.graph.focus();
    };
  }

  /** @param {Scene} scene */
  show(scene) {
    const { selection, state } = scene;
    this.metrics.value = metricLabel(scene.profile.data.metrics[selection.metric], selection.bySamples);
    this.colourings.value = scene.colouring;
    for (const view of this.views) view.setAttribute("aria-pressed", String(view.dataset.view === scene.view));
    this.reset.disabled = !scene.zoom.parent;
    if (this.search.value !== state.search) this.search.value = state.search;
    this.search.setAttribute("aria-invalid", String(Boolean(scene.search?.problem)));
    part("matched").textContent = searchVerdict(scene);
    const count = placeCount(scene);
    Object.assign(part("next"), { textContent: count || "Next", hidden: !count && !(scene.search && scene.marks?.weight) });

    const chips = narrowings(scene).map(([label, undoing]) => {
      const text = create("span", ...label);
      const undo = Object.assign(button("×", () => this.app.go(undoing)), { title: "Undo" });
      undo.setAttribute("aria-label", `Undo: ${text.textContent}`);
      return create("li", text, undo);
    });
    const hadFocus = part("steps").contains(document.activeElement);
    part("steps").replaceChildren(...chips);
    if (hadFocus) (partsOf(part("steps"), "button")[0] ?? part("graph")).focus({ preventScroll: true });
  }
}
