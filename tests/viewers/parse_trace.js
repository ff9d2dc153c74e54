// Parses a Chrome trace with DevTools' own engine, and prints as JSON the threads and slices that it found.
// usage: node parse_trace.js TRACE.json
import { analyzeTrace } from "@paulirish/trace_engine/analyze-trace.mjs";

const nanoseconds = (microseconds) => Math.round(microseconds * 1000);

function* slices(nodes, callers) {
  for (const { entry, children } of nodes) {
    const stack = [...callers, entry.name];
    yield { stack, start: nanoseconds(entry.ts), end: nanoseconds(entry.ts + (entry.dur ?? 0)) };
    yield* slices(children, stack);
  }
}

const { Meta, Renderer } = (await analyzeTrace(process.argv[2])).parsedTrace.data;
const threads = [...Renderer.processes].flatMap(([pid, { threads: byTid }]) =>
  [...byTid].map(([tid, thread]) => ({
    pid,
    tid,
    process: Meta.processNames.get(pid)?.args.name,
    name: Meta.threadsInProcess.get(pid)?.get(tid)?.args.name,
    slices: [...slices(thread.tree.roots, [])],
  })),
);
const bounds = [Meta.traceBounds.min, Meta.traceBounds.max].map(nanoseconds);
console.log(JSON.stringify({ bounds, threads }));
