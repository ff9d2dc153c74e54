// Opens pages, acts on them as a user would, and tells what it saw. One browser serves every request.
// usage: node use_page.js
// Each line of input is {"file", "device", "steps"} and is answered by a line of {"seen", "problems"}.
// A step is [name, ...arguments] of an action in page_actions.js or page_readings.js.
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { launchBrowser, launchFirefox } from "./browser.js";
import { actionsOn } from "./page_actions.js";
import { readingsOf } from "./page_readings.js";

const DESKTOP = { viewport: { width: 1280, height: 800 } };
const DEVICES = {
  desktop: [launchBrowser, { ...DESKTOP, permissions: ["clipboard-read", "clipboard-write"] }],
  phone: [launchBrowser, { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true }],
  // Firefox ESR cannot be told to emulate these. From 1.65 on, Playwright may insist.
  firefox: [launchFirefox, { ...DESKTOP, colorScheme: null, contrast: null, forcedColors: null, reducedMotion: null }],
};

const browsers = new Map();
const pages = new Map();
const opened = new Set(["data:,"]);
const problems = [];

async function newPage(device) {
  const [launch, options] = DEVICES[device];
  if (!browsers.has(launch)) browsers.set(launch, await launch());
  const page = await browsers.get(launch).newPage(options);
  page.on("console", (message) => problems.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(`exception: ${error}`));
  page.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => {
    if (!opened.has(request.url().split("#")[0])) problems.push(`request: ${request.url()}`);
  });
  return page;
}

async function use({ file, device, steps }) {
  if (!pages.has(device)) pages.set(device, await newPage(device));
  const page = pages.get(device);
  const actions = actionsOn(page);
  const readings = readingsOf(page, actions);
  actions.open = async (name, fragment = "") => {
    const url = pathToFileURL(resolve(dirname(file), name)).href;
    opened.add(url);
    if (page.url().startsWith(url)) await page.goto("about:blank");
    await page.goto(url + fragment);
    if (name.endsWith(".html")) await actions.ready();
  };
  actions.paste = async () => actions.open(file, await page.evaluate(() => location.hash));

  // What the request before may have left.
  if (device === "desktop") await Promise.all([page.emulateMedia({ colorScheme: "light" }), page.mouse.move(0, 0)]);
  await actions.open(file);
  const seen = [];
  for (const [name, ...parameters] of steps) {
    if (name in readings) seen.push(await readings[name](...parameters));
    else await actions[name](...parameters);
  }
  return seen;
}

for await (const line of createInterface({ input: process.stdin })) {
  const seen = await use(JSON.parse(line)).catch((error) => problems.push(error.stack));
  console.log(JSON.stringify({ seen, problems: problems.splice(0) }));
}
for (const browser of browsers.values()) await browser.close();
