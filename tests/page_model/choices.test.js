// What a reader types or picks: times, searches, threads, and the address that holds them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { formatAddress, openingState, parseAddress } from "../../converters/html/page/model/address.js";
import { readTypedSpan } from "../../converters/html/page/model/span.js";
import { describeStates } from "../../converters/html/page/model/threads.js";
import { profileOf, sceneOf, tokenOf } from "./support.js";

test("a typed time has a unit, a point or a comma, or is empty for an end", async () => {
  const profile = await profileOf([["main", 1, 0, 99]]);
  const spans = [[["2", "7,0"], 2, 7], [["2000ms", " 1 MIN"], 2, 60], [["", ""], 0, 100], [["5", "900"], 5, 100]];
  for (const [typed, first, end] of spans) {
    assert.deepEqual(readTypedSpan(profile, typed), { first, end });
  }
  for (const text of ["3e", "-1", "1,250", "1.2.3", "ms"]) assert.match(readTypedSpan(profile, ["", text]), /is not a time/);
  assert.match(readTypedSpan(profile, ["7", "2"]), /before the end/);
  assert.match(readTypedSpan(profile, ["100", "200"]), /from 0 to 100 s/);
});

test("a search is text, else an expression, else a name that was cut", async () => {
  const profile = await profileOf([["f(int)", 1], ["fint", 2], ["Parse_request", 4], ["parse_reply", 8]]);
  const weights = { "f(int)": 1, "f(in)t": 2, " parse ": 12, Parse: 4, "pa…st": 4, "par...ply": 8, "zebra": 0 };
  for (const [search, weight] of Object.entries(weights)) assert.equal(sceneOf(profile, { search }).marks.weight, weight, search);
  assert.deepEqual(["(parse", "f(", "zebra"].map((search) => Boolean(sceneOf(profile, { search }).search.problem)), [true, false, false]);
  assert.equal(sceneOf(profile, { search: " " }).search, null);
});

test("of very many matches the largest are found, in order", async () => {
  const profile = await profileOf(Array.from({ length: 1500 }, (_, at) => [`c${at} hit`, at < 1200 ? 100 + at : 1]));
  const scene = sceneOf(profile, { search: "hit" });
  const { frames, isAll } = scene.marks.places(scene.graph);
  assert.equal(isAll, false);
  assert.deepEqual(frames.slice(0, 1000).map(({ width }) => width), Array.from({ length: 1000 }, (_, at) => 1299 - at));
});

test("a process goes by its costliest name, and a label narrows it", async () => {
  const threads = [["collect2", 7, 7, ["state", "running"]], ["ld", 7, 7, ["state", "blocked"]], ["make", 8, 8, ["state", "blocked"]]];
  const profile = await profileOf([["main", 1, 0], ["main", 3, 1], ["main", 16, 2]], threads);
  const scene = sceneOf(profile, { threads: "pid:7" });
  assert.deepEqual([scene.selection.threads.name, scene.selection.threads.aliases], ["ld 7", ["collect2"]]);
  assert.equal(describeStates(scene.threadChoices, scene.lens.now.column), "25.00% running, 75.00% blocked");
  const label = "label:state=blocked";
  assert.deepEqual([{ label }, { label, threads: "pid:7" }].map((change) => sceneOf(profile, change).lens.now.whole), [19, 3]);
});

test("the address gives back the state, and with it the frame", async () => {
  const profile = await profileOf([["a leaf", 1], ["b leaf", 2]]);
  const opening = openingState(profile);
  const [b, leaf] = ["b", "leaf"].map((name) => tokenOf(profile, name));
  const at = `${b}.${leaf}`;
  for (const change of [{ at }, { at, zoom: b, search: "a&b=#%" }, { at, zoom: at, top: "40" }]) {
    const state = { ...opening, select: leaf, ...change };
    assert.deepEqual(parseAddress(formatAddress(state, opening), opening), state);
    assert.equal(sceneOf(profile, state).cursor.width, 2);
  }
  assert.equal(formatAddress(opening, opening), "");
});
