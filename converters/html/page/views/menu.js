// What can be done with the selected function.
import { isCode } from "../model/functions.js";
import { CallerGraph, pathTo } from "../model/graphs.js";
import { button, create, element, moveFocus, openAt, part, partsOf } from "./dom.js";
/** @import { App } from "../app.js" */
/** @import { Frame } from "../model/graphs.js" */
/** @import { Scene } from "../model/scene.js" */

/** @param {string} text */
async function copyText(text) {
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A page that is served without TLS has only the older way.
    document.oncopy = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    isCopied = document.execCommand("copy");
    document.oncopy = null;
  }
  part("status").textContent = isCopied ? "Copied" : "The browser does not let this page copy";
}

/**
 * Callers first, whichever way the graph runs.
 * @param {Scene} scene
 * @param {Frame} frame
 */
function stackText({ profile, graph }, frame) {
  const captions = pathTo(frame).map(({ fn }) => profile.functions.caption(fn));
  if (graph instanceof CallerGraph) captions.reverse();
  return captions.flatMap(({ kind, text }) => (kind === "root" ? [] : text)).join("\n");
}

/**
 * @param {App} app
 * @returns {[text: string, action: () => void][][]} in groups
 */
function menuEntries(app) {
  const { scene } = app;
  const { functions } = scene.profile;
  const { cursor } = scene;
  const caption = functions.caption(scene.selected);
  /** @type {(text: string, kind: string) => [string, () => void]} */
  const step = (text, kind) => {
    const steps = [...scene.steps.map(({ token }) => token), `${kind}_${functions.tokens[scene.selected]}`];
    return [text, () => app.go({ steps: [...new Set(steps)].join(".") })];
  };
  /** @type {[string, () => void][]} */
  const copying = [["Copy name", () => copyText(caption.text)]];
  if (cursor) copying.push(["Copy stack", () => copyText(stackText(scene, cursor))]);
  if (!isCode(caption)) return [copying];
  const hiding = [step("Hide function", "hide")];
  if (caption.module) hiding.push(step(`Hide module ${caption.module}`, "module"));
  if (functions.captions.some(({ kind }) => kind === "kernel")) hiding.push(step("Hide the kernel", "kernel"));
  /** @type {[string, () => void][]} */
  const showing = [
    ["Show callers", () => app.go(scene.viewing("callers"))],
    ["Show callees", () => app.go(scene.viewing("callees"))],
    ["Show lines", () => app.dock.open("lines")],
  ];
  if (scene.profile.data.code) showing.push(["Show instructions", () => app.dock.open("instructions")]);
  return [
    showing,
    [step("Focus on function", "focus"), step("Drop its samples", "drop"), step("Collapse recursion", "recursion")],
    hiding,
    copying,
  ];
}

/**
 * @param {App} app
 * @param {{x: number, y: number}} point
 */
export function openMenu(app, point) {
  if (app.scene.selected < 0) return;
  const dialog = element("menu", HTMLDialogElement);
  const groups = menuEntries(app).map((entries) => {
    const buttons = entries.map(([text, action]) => {
      return button(text, () => {
        dialog.close();
        action();
      });
    });
    return create("div", ...buttons);
  });
  dialog.replaceChildren(...groups);
  dialog.onkeydown = (event) => moveFocus(event, partsOf(dialog, "button"));
  openAt(dialog, point);
}
