// The state of the page, which lives in the fragment of its address. Every value is untrusted text: whoever uses one
// looks it up, and falls back on the default.
import { metricLabel } from "./selection.js";
/** @import { Profile } from "./profile.js" */

/**
 * Functions are given by their tokens, and paths and lists have dots between those.
 * @typedef {object} State
 * @property {string} metric its label in the menu
 * @property {string} threads such as "tid:1203"; see threadChoices
 * @property {string} label such as "label:state=blocked"
 * @property {string} time "FROM,TO" in seconds
 * @property {string} steps such as "hide_TOKEN.focus_TOKEN"
 * @property {string} view "down", "inverted", "callers" or "callees"
 * @property {string} of the function whose callers or callees the graph shows
 * @property {string} zoom a path in the top-down graph, which the inverted one keeps to
 * @property {string} inner a path in any other graph
 * @property {string} search
 * @property {string} colour "kind", "change" or "ipc"
 * @property {string} select a function
 * @property {string} at the path of the frame at which it was selected
 * @property {string} pane
 * @property {string} sort a column of the table of functions, with "-" before it to reverse it
 * @property {string} lanes "", or one of laneKinds
 * @property {string} top how far the graph is scrolled, in pixels
 * @property {string} row how far the pane is
 */

/**
 * @param {Profile} profile
 * @returns {State}
 */
export function openingState({ data, compares }) {
  const { metric, bySamples, inverted } = data.view;
  return {
    metric: metricLabel(data.metrics[metric], bySamples),
    view: inverted ? "inverted" : "down",
    colour: compares ? "change" : "kind",
    pane: compares ? "changes" : "functions",
    sort: "self",
    top: "0", row: "0",
    threads: "", label: "", time: "", steps: "", of: "", zoom: "", inner: "", search: "", select: "", at: "", lanes: "",
  };
}

/** @param {State} state */
function stateKeys(state) {
  return /** @type {(keyof State)[]} */ (Object.keys(state));
}

/**
 * A click both selects a frame and zooms to it, and the address need not hold that long path twice.
 * @param {State} state
 */
function zoomPath({ view, zoom, inner }) {
  return view === "down" ? zoom : inner;
}

/**
 * @param {string} fragment without its "#"
 * @param {State} opening
 */
export function parseAddress(fragment, opening) {
  const given = new URLSearchParams(fragment);
  const state = { ...opening };
  for (const key of stateKeys(opening)) state[key] = given.get(key) ?? opening[key];
  return { ...state, at: given.get("at") ?? zoomPath(state) };
}

/**
 * @param {State} state
 * @param {State} opening
 */
export function formatAddress(state, opening) {
  const changed = stateKeys(opening).filter((key) => state[key] !== (key === "at" ? zoomPath(state) : opening[key]));
  return new URLSearchParams(changed.map((key) => [key, state[key]])).toString();
}
