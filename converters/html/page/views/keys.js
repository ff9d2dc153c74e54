// The keys that work anywhere on the page. index.html lists them for the reader.
import { part, pointBelow } from "./dom.js";
import { openMenu } from "./menu.js";
/** @import { App } from "../app.js" */

/**
 * @param {App} app
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
export function actionForKey(app, { key, target, ctrlKey, metaKey, altKey }) {
  const { scene, graph } = app;
  const { cursor } = scene;
  /** @type {(action: () => void) => () => void} a button that kept the focus would take the next Enter */
  const inGraph = (action) => () => {
    graph.focus();
    action();
  };
  /** @type {(view: string) => () => void} */
  const toggle = (view) => inGraph(() => app.go(scene.viewing(scene.view === view ? "down" : view)));
  const search = () => {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    app.toolbar.search.focus();
    app.toolbar.search.select();
  };
  if (ctrlKey || metaKey || altKey) return key === "f" && !altKey ? search : undefined;
  if (target instanceof HTMLInputElement) return undefined;
  if (key === "/") return search;
  if (target instanceof HTMLSelectElement || document.querySelector("dialog[open]")) return undefined;
  const isInDock = target instanceof Node && part("dock").contains(target);
  if (key.startsWith("Arrow")) return isInDock ? undefined : inGraph(() => graph.walk(key));
  return {
    Enter: target instanceof HTMLButtonElement || !cursor ? undefined : () => graph.moveTo(cursor, cursor),
    Backspace: inGraph(() => graph.moveTo(scene.zoom.parent, scene.zoom.parent ?? undefined)),
    Escape: () => (scene.zoom.parent ? graph.resetZoom() : app.go(scene.state.search ? { search: "" } : { select: "", at: "" })),
    n: inGraph(() => graph.stepToMatch(1)),
    N: inGraph(() => graph.stepToMatch(-1)),
    i: toggle("inverted"),
    c: toggle("callers"),
    e: toggle("callees"),
    m: () => openMenu(app, cursor && !isInDock ? graph.flame.reveal(cursor) : pointBelow(part("actions"))),
    u: () => app.go({ steps: scene.steps.slice(0, -1).map(({ token }) => token).join(".") }),
    p: () => app.picker.open(),
    d: () => app.dock.fold(),
    t: () => app.switchTheme(),
    "?": () => part("help").click(),
  }[key];
}
