// Builds the data that perfconv puts in a page, in the layout that model/profile.js states.
import { gzipSync } from "node:zlib";
import { openingState } from "../../converters/html/page/model/address.js";
import { childrenOf } from "../../converters/html/page/model/graphs.js";
import { readProfile } from "../../converters/html/page/model/profile.js";
import { Scene } from "../../converters/html/page/model/scene.js";

function varint(value) {
  return value < 128 ? [value] : [128 + (value % 128), ...varint(Math.floor(value / 128))];
}

/** Cells are [group, item, weight], sorted. Each is one sample. */
function packCells(cells) {
  const groups = [...new Set(cells.map(([group]) => group))].flatMap((group) => {
    const items = cells.filter(([other]) => other === group).map(([, item]) => item);
    return [group, items.length, ...items.map((item, index) => item - (items[index - 1] ?? 0))];
  });
  return [cells.length, 0, ...groups, ...cells.map(() => 1), ...cells.map(([, , weight]) => weight)];
}

/**
 * A sample is ["main work", weight, thread, second], of which the last two default to 0. Each name is of the module
 * "app", unless it is written "name@module".
 */
export function profileOf(samples, threads = [["app", 1, 1]]) {
  const names = [...new Set(samples.flatMap(([stack]) => stack.split(" ")))].sort();
  const moduleOf = (name) => name.split("@")[1] ?? "app";
  const paths = ["", ...new Set(names.map(moduleOf))];
  const prefixes = samples.flatMap(([stack]) => stack.split(" ").map((_, at, frames) => frames.slice(0, at + 1).join(" ")));
  const nodes = [[], ...[...new Set(prefixes)].sort().map((stack) => stack.split(" "))];
  const byKey = (a, b) => a[0] - b[0] || a[1] - b[1];
  const rows = samples.map(([stack, weight, thread = 0, second = 0]) => {
    return [thread, nodes.findIndex((frames) => frames.join(" ") === stack), weight, second];
  });
  const ticks = rows.sort(byKey).map(([, , weight, second], row) => [second, row, weight]);
  const numbers = [
    names.length, ...names.flatMap((_, caption) => [caption, 0, 0]),
    nodes.length, ...nodes.slice(1).flatMap((frames, at) => [nodes[at].length + 1 - frames.length, names.indexOf(frames.at(-1))]),
    ...packCells(rows), ...packCells(ticks.sort(byKey)),
  ];
  return readProfile({
    view: { metric: 0, bySamples: false, inverted: false },
    metrics: [{ name: "cycles", unit: "count", sleeps: "none", countsSamples: true, isBase: false, base: -1 }],
    threads, paths, programs: [], fromNs: 0, bucketNs: 1e9, baseScale: 0,
    captions: names.map((name) => [name.split("@")[0], "", "", "user", "", "", paths.indexOf(moduleOf(name)), 0, 0, ""]),
    packed: gzipSync(Uint8Array.from(numbers.flatMap(varint))).toString("base64"),
  });
}

export function sceneOf(profile, change = {}) {
  return new Scene(profile, { ...openingState(profile), ...change });
}

export function functionNamed({ functions }, name) {
  return functions.speaker.findIndex((caption) => functions.captions[caption].text === name);
}

export function tokenOf(profile, name) {
  return profile.functions.tokens[functionNamed(profile, name)];
}

/** The scene's graph as {"path from its root": width}. */
export function widthsOf({ graph, profile }, frame = graph.root, path = []) {
  const entries = childrenOf(graph, frame).flatMap((child) => {
    const longer = [...path, profile.functions.caption(child.fn).text];
    return [[longer.join(" "), child.width], ...Object.entries(widthsOf({ graph, profile }, child, longer))];
  });
  return Object.fromEntries(entries);
}

/** The same stacks on every run, with much recursion among four functions. */
export function tangledSamples() {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  return Array.from({ length: 200 }, () => {
    return [Array.from({ length: 1 + below(7) }, () => "abcd"[below(4)]).join(" "), 1 + below(1000), 0, below(10)];
  });
}

export function weightWhere(samples, test) {
  return samples.reduce((sum, [stack, weight, , second]) => sum + (test(stack, second) ? weight : 0), 0);
}
