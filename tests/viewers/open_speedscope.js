// Opens files in the real speedscope, and prints as JSON what its Sandwich view lists for each.
// usage: node open_speedscope.js FILE...
import { launchBrowser } from "./browser.js";

const SPEEDSCOPE = new URL("node_modules/speedscope/dist/release/index.html", import.meta.url).href;

async function open(browser, path) {
  const page = await browser.newPage();
  const problems = [];
  page.setDefaultTimeout(Number(process.env.TIMEOUT_MS ?? 90_000));
  page.on("pageerror", (error) => problems.push(`${error}`));
  page.on("dialog", (dialog) => problems.push(dialog.message()) && dialog.dismiss());
  page.on("console", (message) => {
    // Chromium also warns about drawing without a GPU.
    if (["warning", "error"].includes(message.type()) && !/WebGL|GL Driver/.test(message.text()))
      problems.push(message.text());
  });

  await page.goto(SPEEDSCOPE);
  await page.locator("input[type=file]").setInputFiles(path);
  for (const view of ["Time Order", "Left Heavy", "Sandwich"]) await page.getByText(view).click();
  const rows = page.locator("tr:has(td):visible");
  await rows.first().waitFor();
  const cells = await rows.evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
  await page.close();
  return { problems, functions: cells.map(([total, self, name]) => ({ name, total, self })) };
}

const browser = await launchBrowser();
const results = [];
for (const path of process.argv.slice(2)) results.push(await open(browser, path));
await browser.close();
console.log(JSON.stringify(results));
