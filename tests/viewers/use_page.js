// Opens a page, acts on it as a user would, and prints what it saw as JSON.
// usage: node use_page.js PAGE.html [desktop|phone|firefox] < STEPS.json
// A step is [name, ...arguments] of an action in page_actions.js or page_readings.js.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launchBrowser, launchFirefox } from "./browser.js";
import { actionsOn } from "./page_actions.js";
import { readingsOf } from "./page_readings.js";

const DESKTOP = { viewport: { width: 1280, height: 800 } };
const DEVICES = {
  desktop: { ...DESKTOP, permissions: ["clipboard-read", "clipboard-write"] },
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
  // Firefox ESR cannot be told to emulate these. From 1.65 on, Playwright may insist.
  firefox: { ...DESKTOP, colorScheme: null, contrast: null, forcedColors: null, reducedMotion: null },
};

const [file, device = "desktop"] = process.argv.slice(2);
const browser = await (device === "firefox" ? launchFirefox() : launchBrowser());
try {
  const page = await browser.newPage(DEVICES[device]);
  const problems = [];
  const opened = new Set(["data:,"]);
  page.on("console", (message) => problems.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(`exception: ${error}`));
  page.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => {
    if (!opened.has(request.url().split("#")[0])) problems.push(`request: ${request.url()}`);
  });

  const actions = actionsOn(page);
  const readings = readingsOf(page, actions);
  actions.open = async (name, fragment = "") => {
    const url = pathToFileURL(name).href;
    opened.add(url);
    if (page.url().startsWith(url)) await page.goto("about:blank");
    await page.goto(url + fragment);
    await actions.ready();
  };
  actions.paste = async () => actions.open(file, await page.evaluate(() => location.hash));

  await actions.open(file);
  const seen = [];
  for (const [name, ...parameters] of JSON.parse(readFileSync(0, "utf8"))) {
    if (name in readings) seen.push(await readings[name](...parameters));
    else await actions[name](...parameters);
  }
  console.log(JSON.stringify({ seen, problems }));
} finally {
  await browser.close();
}
