// What a user can do to the page. A place in the graph is a fraction of its width, and a row of those in view.
export const ROW_HEIGHT = 20;

export function actionsOn(page) {
  async function place(fraction, row) {
    const { x, y, width } = await page.locator("#graph").boundingBox();
    return [Math.round(x + fraction * width), Math.round(y + (row + 0.5) * ROW_HEIGHT)];
  }

  async function inStrip(...fractions) {
    const { x, y, width } = await page.locator("#strip").boundingBox();
    return fractions.map((fraction) => ({ x: Math.round(x + fraction * width), y: Math.round(y + 10) }));
  }

  /** By then scroll events and resize observers have run. */
  const settle = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  const ready = () => page.waitForSelector('body[aria-busy="false"]');
  const named = (name) => page.getByRole("button", { name, exact: true });
  const row = (name) => page.locator("#pane").getByTitle(name, { exact: true }).first();

  return {
    ready,
    point: async (...where) => page.mouse.move(...(await place(...where))),
    click: async (...where) => page.mouse.click(...(await place(...where))),
    doubleClick: async (...where) => page.mouse.dblclick(...(await place(...where))),
    rightClick: async (...where) => page.mouse.click(...(await place(...where)), { button: "right" }),
    tap: async (...where) => page.touchscreen.tap(...(await place(...where))),
    button: (name) => named(name).click(),
    tapButton: (name) => named(name).tap(),
    row: (name) => row(name).click(),
    doubleClickRow: (name) => row(name).dblclick(),
    tapOn: (selector) => page.locator(selector).tap(),
    type: (text) => page.keyboard.type(text),
    fill: (id, text) => page.fill(`#${id}`, text),
    choose: (id, label) => page.selectOption(`#${id}`, { label }),

    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
      await settle();
    },
    /** Presses Tab until the focus is on an element with this id or text. */
    async tabTo(wanted) {
      const arrived = (text) => [document.activeElement.id, document.activeElement.textContent].includes(text);
      for (let presses = 0; !(await page.evaluate(arrived, wanted)); presses++) {
        if (presses > 80) throw new Error(`Tab does not reach ${wanted}`);
        await page.keyboard.press("Tab");
      }
    },
    async act(name, entry) {
      await row(name).click({ button: "right" });
      await named(entry).click();
    },
    async drag(...fractions) {
      const [from, to] = await inStrip(...fractions);
      await page.mouse.move(from.x, from.y);
      await page.mouse.down();
      await page.mouse.move(to.x, to.y);
      await page.mouse.up();
    },
    async swipe(...fractions) {
      const [from, to] = await inStrip(...fractions);
      const session = await page.context().newCDPSession(page);
      for (const [type, ...touchPoints] of [["touchStart", from], ["touchMove", to], ["touchEnd"]]) {
        await session.send("Input.dispatchTouchEvent", { type, touchPoints });
      }
      await page.waitForSelector("#steps li");
    },
    async scroll(rows, id = "scroller") {
      await page.locator(`#${id}`).evaluate((scroller, top) => scroller.scrollTo({ top }), rows * ROW_HEIGHT);
      await settle();
    },
    /** A scroll reaches the address after a moment. */
    addressHas: (text) => page.waitForURL((url) => url.hash.includes(text)),
    async back() {
      await page.evaluate(() => {
        history.back();
        return new Promise((done) => addEventListener("popstate", () => done(), { once: true }));
      });
    },
    screenshot: (path) => page.screenshot({ path, fullPage: true }),
    async reload() {
      await page.reload();
      await ready();
    },
    async prefer(colorScheme) {
      await page.emulateMedia({ colorScheme });
      await page.waitForSelector(`html[data-theme="${colorScheme}"]`);
    },
  };
}
