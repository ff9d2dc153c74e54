// What a user can see of the page: its document and its pixels, and nothing of the script's insides.
import { ROW_HEIGHT } from "./page_actions.js";

/** The figures of the frame are at the top level, and those of its function under "everywhere". */
function readDetails(panel) {
  if (panel.hidden || !panel.firstChild) return null;
  const texts = (parent, selector) => [...parent.querySelectorAll(selector)].map((part) => part.textContent);
  const figures = (caption) => {
    const table = [...panel.querySelectorAll("table")].find((one) => one.caption.textContent === caption);
    const rows = [...(table?.rows ?? [])].map((row) => texts(row, "th, td"));
    return Object.fromEntries(rows.map(([name, ...cells]) => [name, cells.filter(Boolean)]));
  };
  const [name] = texts(panel, "h2");
  return { name, places: texts(panel, "p"), ...figures("This frame"), everywhere: figures("In all places") };
}

/** By caption, rows of {title: cell}. "Self Weight" is the weight that follows "Self". */
function readTables(parent) {
  const tables = [...parent.querySelectorAll("table")].map((table) => {
    const [head, ...rows] = [...table.rows].map(({ cells }) => {
      return [...cells].map((cell) => cell.querySelector("[title]")?.title ?? cell.textContent);
    });
    const titles = head.map((title, at) => (title === "Weight" ? `${head[at - 1]} Weight` : title));
    return [table.caption.textContent, rows.map((row) => Object.fromEntries(row.map((cell, at) => [titles[at], cell])))];
  });
  return Object.fromEntries(tables);
}

/** Of each element, the characters that are drawn and that no box around them cuts off. */
function readLegible(elements) {
  const isInside = ({ left, right, top, bottom }, element) => {
    if (!element) return left >= 0 && right <= document.documentElement.clientWidth && bottom > top;
    const box = element.getBoundingClientRect();
    const isCut = left < box.left - 1 || right > box.right + 1 || top < box.top - 1 || bottom > box.bottom + 1;
    const clips = element.parentElement && getComputedStyle(element).overflow !== "visible";
    return !(clips && isCut) && isInside({ left, right, top, bottom }, element.parentElement);
  };
  return elements.map((element) => {
    const [walker, range] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), document.createRange()];
    let text = "";
    for (let node; (node = walker.nextNode()); ) {
      for (let at = 0; at < node.length; at++) {
        range.setStart(node, at);
        range.setEnd(node, at + 1);
        if (isInside(range.getBoundingClientRect(), node.parentElement)) text += node.data[at];
      }
    }
    return text;
  });
}

/** Red, green, blue and alpha of each pixel in one line of a canvas. */
function readPixels(canvas, y) {
  const line = new OffscreenCanvas(canvas.width, 1).getContext("2d");
  line.drawImage(canvas, 0, -y);
  const { data } = line.getImageData(0, 0, canvas.width, 1);
  return Array.from({ length: canvas.width }, (_, x) => [...data.subarray(4 * x, 4 * x + 4)]);
}

export function readingsOf(page, actions) {
  const tooltip = () => page.locator("#tooltip").evaluate(readDetails);
  /** Taken above the frames' text. */
  const graphPixels = (row) => page.locator("#graph").evaluate(readPixels, row * ROW_HEIGHT + 3);
  const fractions = (pixels, test) => pixels.flatMap((pixel, x) => (test(pixel) ? x / pixels.length : []));

  return {
    tooltip,
    async hover(fraction, row) {
      await actions.point(fraction, row);
      return tooltip();
    },
    inspector: () => page.locator("#selected").evaluate(readDetails),
    tables: (id = "pane") => page.locator(`#${id}`).evaluate(readTables),
    text: (id) => page.locator(`#${id}`).textContent(),
    texts: (selector) => page.locator(selector).allTextContents(),
    value: (id) => page.inputValue(`#${id}`),
    visible: (selector) => page.locator(selector).isVisible(),
    accessible: (id) => page.locator(`#${id}`).ariaSnapshot(),
    focused: () => page.evaluate(() => document.activeElement.id),
    clipboard: () => page.waitForSelector("#status:text('Copied')").then(() => page.evaluate(() => navigator.clipboard.readText())),
    scrolled: (id = "scroller") => page.locator(`#${id}`).evaluate(({ scrollTop }) => scrollTop),
    legible: (selector) => page.locator(selector).evaluateAll(readLegible),
    pageWidth: () => page.evaluate(() => document.documentElement.scrollWidth),
    background: () => page.evaluate(() => getComputedStyle(document.body).backgroundColor),
    async colour(fraction, row) {
      const pixels = await graphPixels(row);
      return pixels[Math.round(fraction * pixels.length)].slice(0, 3);
    },
    /** Where a row has the colour of a match. */
    marks: async (row) => fractions(await graphPixels(row), ([red, green, blue]) => Math.min(red, blue) > green + 60),
    /** Where the strip's bars reach above two thirds of its height. */
    peaks: async () => fractions(await page.locator("#strip").evaluate(readPixels, 12), ([, , , alpha]) => alpha > 0),
  };
}
