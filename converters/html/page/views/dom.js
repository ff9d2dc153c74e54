// Small helpers for the document. Names only ever enter it as text nodes and as the values of properties.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @param {string} id */
export function part(id) {
  return element(id, HTMLElement);
}

/**
 * @param {string} tag which may have classes after it: "td.figure"
 * @param {...(string | Node)} content
 */
export function create(tag, ...content) {
  const [name, ...classes] = tag.split(".");
  const created = document.createElement(name);
  if (classes.length) created.className = classes.join(" ");
  created.append(...content);
  return created;
}

/**
 * A name on one line. Where that is too short, the scope gives way before the method does.
 * @param {string[]} parts see Functions.nameParts
 */
export function nameLine([scope, method]) {
  return create("div.name-line", create("div", scope), create("div", method));
}

/**
 * @param {string} text
 * @param {() => void} action
 */
export function button(text, action) {
  return Object.assign(create("button", text), { onclick: action });
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function partsOf(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * Replaces content. If the focus was in it, it moves to the new element with the same `data-key`, or else to the
 * container, so that the keyboard does not have to start again from the top.
 * @param {HTMLElement} container
 * @param {Node[]} content
 */
export function refill(container, content) {
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && focused !== container && container.contains(focused);
  container.replaceChildren(...content);
  if (!hadFocus) return;
  const heir = partsOf(container, "[data-key]").find(({ dataset }) => dataset.key === focused.dataset.key);
  if (!heir && container.tabIndex < 0) container.tabIndex = -1;
  (heir ?? container).focus({ preventScroll: true });
}

/**
 * Up, Down, Home and End move the focus among some elements.
 * @param {KeyboardEvent} event
 * @param {HTMLElement[]} items
 */
export function moveFocus(event, items) {
  const at = items.findIndex((item) => item === event.target);
  const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: items.length - 1 }[event.key];
  if (at < 0 || to === undefined) return;
  event.preventDefault();
  items[to]?.focus();
}

/**
 * Shows a dialog at a point of the window, or as near it as fits. Esc or a click outside closes it.
 * @param {HTMLDialogElement} dialog
 * @param {{x: number, y: number}} point
 */
export function openAt(dialog, { x, y }) {
  dialog.onclick = ({ target }) => target === dialog && dialog.close();
  dialog.showModal();
  dialog.style.left = `${Math.max(8, Math.min(x, innerWidth - dialog.offsetWidth - 8))}px`;
  dialog.style.top = `${Math.max(8, Math.min(y, innerHeight - dialog.offsetHeight - 8))}px`;
}

/** @param {HTMLElement} anchor */
export function pointBelow(anchor) {
  const { left, bottom } = anchor.getBoundingClientRect();
  return { x: left, y: bottom + 4 };
}

/**
 * Clears a canvas for a size in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function blankCanvas(canvas, width, height) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  canvas.style.height = `${height}px`;
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width + 1, height + 1);
  context.textBaseline = "middle";
  return context;
}

/** The colours of the theme that a canvas needs. */
export function themeColours() {
  const style = getComputedStyle(document.documentElement);
  const [ink, faint, paper, muted, accent, activity, match] = "ink faint paper muted-frame accent activity match"
    .split(" ")
    .map((name) => style.getPropertyValue(`--${name}`));
  return { ink, faint, paper, muted, accent, activity, match };
}
