// Opens a flame graph page, acts on it as a user would, and prints what it saw as JSON.
// usage: node use_page.js PAGE.html < STEPS.json      A step is [name, ...arguments] of an action below.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "./browser.js";

const ROW_HEIGHT = 20;
const url = pathToFileURL(process.argv[2]).href;
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
const problems = [];
page.on("console", (message) => problems.push(`console: ${message.text()}`));
page.on("pageerror", (error) => problems.push(`exception: ${error}`));
page.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
page.on("request", (request) => {
  if (request.url() !== url) problems.push(`request: ${request.url()}`);
});

/** Places in the graph are given as a fraction of its width, and a row counted from the top. */
async function pointTo(fraction, row) {
  const { x, y, width } = await page.locator("#graph").boundingBox();
  await page.mouse.move(x + fraction * width, y + (row + 0.5) * ROW_HEIGHT);
}

function readTooltip() {
  return page.locator("#tooltip").evaluate((tooltip) => {
    if (tooltip.hidden) return null;
    const texts = (parent, selector) => [...parent.querySelectorAll(selector)].map((part) => part.textContent);
    const rows = [...tooltip.querySelectorAll("tr")].map((row) => texts(row, "td"));
    const figures = Object.fromEntries(rows.map(([name, ...cells]) => [name, cells.filter(Boolean)]));
    return { name: texts(tooltip, "h2")[0], places: texts(tooltip, "p"), ...figures };
  });
}

/** Those that look return what they see. */
const actions = {
  async click(fraction, row) {
    await pointTo(fraction, row);
    await page.mouse.down();
    await page.mouse.up();
  },
  async press(...keys) {
    for (const key of keys) await page.keyboard.press(key);
  },
  type: (text) => page.keyboard.type(text),
  button: (name) => page.getByRole("button", { name }).click(),
  async choose(id, label) {
    await page.selectOption(`#${id}`, { label });
  },
  async prefer(colorScheme) {
    await page.emulateMedia({ colorScheme });
    await page.waitForSelector(`html[data-theme="${colorScheme}"]`);
  },

  async hover(fraction, row) {
    await pointTo(fraction, row);
    return readTooltip();
  },
  tooltip: readTooltip,
  text: (id) => page.locator(`#${id}`).innerText(),
  options: (id) => page.locator(`#${id} option`).allTextContents(),
  background: () => page.evaluate(() => getComputedStyle(document.body).backgroundColor),
  /** Red, green and blue, taken above the frame's text. */
  colour: (fraction, row) =>
    page.locator("#graph").evaluate(
      (canvas, [x, y]) => {
        const pixel = new OffscreenCanvas(1, 1).getContext("2d");
        pixel.drawImage(canvas, -Math.round(x * canvas.width), -y);
        return [...pixel.getImageData(0, 0, 1, 1).data].slice(0, 3);
      },
      [fraction, row * ROW_HEIGHT + 2],
    ),
};

try {
  await page.goto(url);
  await page.waitForSelector('body[aria-busy="false"]');
  const seen = [];
  for (const [name, ...parameters] of JSON.parse(readFileSync(0, "utf8"))) {
    const result = await actions[name](...parameters);
    if (result !== undefined) seen.push(result);
  }
  console.log(JSON.stringify({ seen, problems }));
} finally {
  await browser.close();
}
