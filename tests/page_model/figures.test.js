// Costs, calls and graphs, against sums taken straight from the stacks.
import assert from "node:assert/strict";
import { test } from "node:test";
import { callsAround, totalOfNodes } from "../../converters/html/page/model/calls.js";
import { formatAmount, formatChange, formatShare } from "../../converters/html/page/model/format.js";
import { functionNamed, profileOf, sceneOf, tangledSamples, tokenOf, weightWhere, widthsOf } from "./support.js";

const samples = tangledSamples();
const tangle = await profileOf(samples);

test("a stack counts once for each function in it, within the span", () => {
  const { costs } = sceneOf(tangle, { time: "2,7" }).lens.now;
  const inSpan = samples.filter(([, , , second]) => second >= 2 && second < 7);
  for (const name of "abcd") {
    assert.equal(costs.total[functionNamed(tangle, name)], weightWhere(inSpan, (stack) => stack.includes(name)));
    assert.equal(costs.self[functionNamed(tangle, name)], weightWhere(inSpan, (stack) => stack.endsWith(name)));
  }
});

test("a call weighs the stacks that have it, from either end", () => {
  const { tree, lens } = sceneOf(tangle);
  for (const caller of "abcd") {
    for (const callee of "abcd") {
      const [from, to] = [caller, callee].map((name) => functionNamed(tangle, name));
      const ends = [callsAround(tree, from, "callees").get(to), callsAround(tree, to, "callers").get(from)];
      const expected = weightWhere(samples, (stack) => stack.includes(`${caller} ${callee}`));
      assert.deepEqual(ends.map((nodes) => totalOfNodes(nodes, lens.now.column)), [expected, expected]);
    }
  }
});

test("each graph's frames are as wide as the stacks that they stand for", () => {
  const reversed = (stack) => stack.split(" ").reverse().join(" ");
  const beyondLast = (stack) => (stack.includes("a") ? stack.slice(stack.lastIndexOf("a") + 2) : "");
  const shapes = { down: (stack) => stack, inverted: reversed, callees: beyondLast, callers: (stack) => beyondLast(reversed(stack)) };
  for (const [view, shape] of Object.entries(shapes)) {
    const widths = widthsOf(sceneOf(tangle, { view, of: tokenOf(tangle, "a") }));
    for (const [stack] of samples) assert.ok(!shape(stack) || shape(stack) in widths, `${view} lacks ${stack}`);
    for (const [path, width] of Object.entries(widths)) {
      assert.equal(width, weightWhere(samples, (stack) => shape(stack).startsWith(path)), `${view}: ${path}`);
    }
  }
});

test("steps leave the stacks that editing their text leaves", async () => {
  const edits = {
    hide: (stack) => stack.replaceAll("b", "").trim().replace(/ +/g, " ") || "[hidden]",
    drop: (stack) => (stack.includes("b") ? "" : stack),
    focus: (stack) => /b.*/.exec(stack)?.[0],
    recursion: (stack) => stack.replace(/b.*b/, "b"),
  };
  for (const [kind, edit] of Object.entries(edits)) {
    const edited = samples.map(([stack, weight]) => [edit(stack), weight]).filter(([stack]) => stack);
    const stepped = sceneOf(tangle, { steps: `${kind}_${tokenOf(tangle, "b")}` });
    assert.deepEqual(widthsOf(stepped), widthsOf(sceneOf(await profileOf(edited))), kind);
  }
});

test("namesakes in two modules are two functions", async () => {
  const { lens } = sceneOf(await profileOf([["step@one", 3], ["step@two", 5]]));
  assert.deepEqual([...lens.now.costs.self].filter(Boolean), [3, 5]);
});

test("figures round as C's printf does", () => {
  assert.deepEqual([formatShare(1, 800), formatShare(3, 800), formatShare(1, 0)], ["0.12%", "0.38%", "0.00%"]);
  assert.deepEqual([999, 1500, 2e12].map((ns) => formatAmount(ns, "nanoseconds")), ["999 ns", "1.50 µs", "2000.00 s"]);
  assert.deepEqual([formatChange(-1, 4), formatChange(1, 0)], ["-25.00%", "new"]);
});
