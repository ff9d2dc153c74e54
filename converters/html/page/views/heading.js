// What the page is of: the recording, its warnings, and the base that it is compared with.
import { legendOf } from "../model/colours.js";
import { formatAmount } from "../model/format.js";
import { describeStates } from "../model/threads.js";
import { create, element, nameLine, openAt, part, pointBelow } from "./dom.js";
/** @import { Data } from "../model/profile.js" */
/** @import { Scene } from "../model/scene.js" */

/** @param {Data} data */
export function showHeading({ title, command, host, durationNs, warnings, runs, margins }) {
  document.title = `${title} · profile`;
  part("title").textContent = title;
  const sum = runs > 1 && !margins ? `the sum of ${runs} runs` : "";
  const facts = [durationNs ? formatAmount(durationNs, "nanoseconds") : "", sum, host, command].filter(Boolean).join(" · ");
  Object.assign(part("facts"), { textContent: facts, title: facts });
  const opener = part("warn");
  opener.hidden = warnings.length === 0;
  opener.textContent = warnings.length === 1 ? "1 warning" : `${warnings.length} warnings`;
  opener.onclick = () => openAt(element("warnings", HTMLDialogElement), pointBelow(opener));
  part("warnings").append(create("ul", ...warnings.map((warning) => create("li", warning))));
}

/**
 * A scaled base has the same total by construction, so the change in that would say nothing.
 * @param {Scene} scene
 */
function describeComparison({ lens, selection, profile }) {
  const { base, now, isScaled } = lens;
  const { baseName, baseScale, wholeMargin = 0 } = profile.data;
  const name = baseName || "the base";
  if (!base) return profile.compares ? `${name} has no such metric to compare with.` : "";
  if (!base.whole) return `${name} has no such samples to compare with.`;
  if (!isScaled) {
    const change = lens.changeShare(now.whole - base.whole);
    const margin = lens.margins ? ` ${lens.marginShare(wholeMargin)}` : "";
    return `Compared with ${name}: ${lens.amount(base.whole)} → ${lens.amount(now.whole)}, ${change}${margin}`;
  }
  const scale = lens.isOpeningMetric || !baseScale ? base.column.scale * (baseScale || 1) : 0;
  const origin = scale ? ` ×${scale.toPrecision(3)} from ${lens.amount(base.whole / scale)}` : "";
  return (
    `Compared with ${selection.span ? "all of " : ""}${name}, scaled${origin} to the same ${lens.amount(now.whole)}. ` +
    "Shares are compared: what grew makes all else shrink."
  );
}

/** @param {Data} data */
function describeRuns({ margins, runs, baseRuns }) {
  return margins ? ` (amounts are means: ${baseRuns === 1 ? "1 run" : `${baseRuns} runs`} of the base, ${runs} now)` : "";
}

/** @param {Scene} scene */
export function showCaptions(scene) {
  const { lens, zoom, profile, measure, selection } = scene;
  const hasStates = profile.data.metrics[selection.metric].sleeps !== "none";
  const states = hasStates ? describeStates(scene.threadChoices, lens.now.column) : "";
  part("states").textContent = states && `Of ${lens.amount(lens.now.whole)}: ${states}`;
  part("comparison").textContent = describeComparison(scene) + describeRuns(profile.data);
  const widestAmount = lens.amount(Math.max(lens.now.whole, lens.base?.whole ?? 0));
  document.body.style.setProperty("--amount-length", String(Math.max(10, widestAmount.length)));
  const side = measure === lens.shown ? "" : measure === lens.base ? "Only the base has it: " : "The base lacks it: ";
  const figures = `${side}${lens.amount(zoom.width)} (${scene.share(zoom.width)}) in `;
  part("status").replaceChildren(figures, nameLine(profile.functions.nameParts(zoom.fn)));
  const items = legendOf(scene).map(({ word, colour }) => {
    const item = word ? create("span", word) : create("i");
    item.style.background = colour ?? "";
    return item;
  });
  part("legend").replaceChildren(...items);
}
