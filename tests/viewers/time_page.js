// For the benchmark: prints the milliseconds of renderer CPU that a page takes for each thing that users do.
// usage: node time_page.js PAGE
import { pathToFileURL } from "node:url";

import { launchBrowser } from "./browser.js";
import { actionsOn, ROW_HEIGHT } from "./page_actions.js";

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
const session = await page.context().newCDPSession(page);
const user = actionsOn(page);
await session.send("Performance.enable", { timeDomain: "threadTicks" });

async function busyMs() {
  await user.press();
  const { metrics } = await session.send("Performance.getMetrics");
  return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
}

await page.goto(pathToFileURL(process.argv[2]).href);
await user.ready();
const costs = { draw: await busyMs() };

/** Places are found beforehand, since Playwright's searching would count as the page's work. */
async function time(name, selector, deed) {
  const { x, y, width } = await page.locator(selector).first().boundingBox();
  const [before, address] = [await busyMs(), page.url()];
  await deed((fraction, down = 10) => [x + fraction * width, y + down]);
  // The view lives in the address, so this also proves that something was done.
  while (page.url() === address) await page.waitForEvent("framenavigated");
  costs[name] = (await busyMs()) - before;
}

await time("zoom", "#graph", (at) => page.mouse.click(...at(0.1, 1.5 * ROW_HEIGHT)));
await page.focus("#search");
await time("search", "#search", () => page.keyboard.insertText("alloc"));
await page.hover("#strip", { position: { x: 400, y: 10 } });
await page.mouse.down();
await page.hover("#strip", { position: { x: 800, y: 10 } });
await time("span", "#strip", () => page.mouse.up());
await time("function", "#pane tbody tr", (at) => page.mouse.click(...at(0.5)));
await time("invert", '[data-view="inverted"]', (at) => page.mouse.click(...at(0.5)));
console.log(JSON.stringify(costs));
await browser.close();
