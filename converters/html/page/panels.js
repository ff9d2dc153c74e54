// The parts of the page around the graph. Names only ever enter the document as text nodes.
"use strict";

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${id}`);
  return found;
}

/**
 * @param {string} tag
 * @param {...(string | Node)} content
 */
function create(tag, ...content) {
  const created = document.createElement(tag);
  created.append(...content);
  return created;
}

/**
 * A drop-down list, which is hidden when there is nothing to choose.
 * @template T
 */
class Menu {
  /**
   * @param {string} id
   * @param {[text: string, value: T][]} entries
   * @param {number} selected
   */
  constructor(id, entries, selected) {
    this.entries = entries;
    this.select = element(id, HTMLSelectElement);
    for (const [text] of entries) this.select.add(new Option(text));
    this.select.selectedIndex = Math.max(0, selected);
    /** @type {HTMLElement} */ (this.select.parentElement).hidden = entries.length < 2;
  }

  get value() {
    return this.entries[this.select.selectedIndex][1];
  }
}

/** @param {Data} data */
function metricMenu({ metrics, view }) {
  /** @type {[string, {metric: number, bySamples: boolean}][]} */
  const entries = [];
  metrics.forEach(({ name, isBase, countsSamples }, metric) => {
    const text = isBase ? `${name} (base)` : name;
    entries.push([text, { metric, bySamples: false }]);
    if (countsSamples) entries.push([`${text}, samples`, { metric, bySamples: true }]);
  });
  const selected = entries.findIndex(([, value]) => value.metric === view.metric && value.bySamples === view.bySamples);
  return new Menu("metric", entries, selected);
}

/**
 * Thread ids differ from run to run, so a comparison offers names alone.
 * @param {Data} data
 */
function threadMenu({ threads, metrics }) {
  const compares = metrics.some(({ isBase }) => isBase);
  /** @type {Map<string, Set<number>>} */
  const byName = new Map();
  threads.forEach(([name], thread) => byName.set(name, (byName.get(name) ?? new Set()).add(thread)));
  /** @type {[string, Set<number> | null][]} */
  const entries = [["all", null]];
  for (const [name, members] of threads.length > 1 ? byName : []) {
    const text = name || "[unknown]";
    if (compares) entries.push([text, members]);
    else if (members.size > 1) entries.push([`${text} (${members.size} threads)`, members]);
    for (const thread of compares ? [] : members) {
      const [, pid, tid] = threads[thread];
      entries.push([tid < 0 ? text : `${text} ${pid}/${tid}`, new Set([thread])]);
    }
  }
  return new Menu("thread", entries, 0);
}

/** @param {Data} data */
function colourMenu({ metrics, ipc }) {
  /** @type {[string, string][]} */
  const entries = [["kind of frame", "kind"]];
  if (metrics.some(({ isBase }) => isBase)) entries.unshift(["change", "change"]);
  if (ipc) entries.push(["IPC", "ipc"]);
  return new Menu("colouring", entries, 0);
}

/** @param {Data} data */
function showHeading({ title, command, host, durationNs, warnings }) {
  document.title = `${title} · flame graph`;
  element("title", HTMLElement).textContent = title;
  const facts = [durationNs ? formatAmount(durationNs, "nanoseconds") : "", host, command].filter(Boolean).join(" · ");
  Object.assign(element("facts", HTMLElement), { textContent: facts, title: facts });
  const details = element("warnings", HTMLElement);
  details.hidden = warnings.length === 0;
  details.append(
    create("summary", warnings.length === 1 ? "1 warning" : `${warnings.length} warnings`),
    create("ul", ...warnings.map((warning) => create("li", warning))),
  );
}

/** @param {Lens} lens */
function showLegend(lens) {
  const items = lens.legend().map(({ word, colour }) => {
    const item = word ? create("span", word) : create("i");
    item.style.background = colour ?? "";
    return item;
  });
  element("legend", HTMLElement).replaceChildren(...items);
}

/**
 * Describes the scene's cursor beside a point in the window; without a cursor, hides the tooltip.
 * @param {Scene} scene
 * @param {{clientX: number, clientY: number}} point
 */
function showTooltip({ graph, lens, cursor }, { clientX, clientY }) {
  const tooltip = element("tooltip", HTMLElement);
  tooltip.hidden = !cursor;
  if (!cursor) return;
  const { text, kind, module, file, line } = lens.profile.captions[cursor.caption];
  const places = [kind === "inlined" ? `inlined in ${module}` : module, file && line ? `${file}:${line}` : file];
  const rows = lens.figures(graph, cursor).map((cells) => create("tr", ...cells.map((cell) => create("td", cell))));
  tooltip.replaceChildren(
    create("h2", text),
    ...places.filter(Boolean).map((place) => create("p", place)),
    create("table", ...rows),
  );
  const gap = 14;
  const left = Math.min(clientX + gap, innerWidth - tooltip.offsetWidth - gap);
  const fitsBelow = clientY + gap + tooltip.offsetHeight < innerHeight;
  const top = fitsBelow ? clientY + gap : clientY - gap - tooltip.offsetHeight;
  tooltip.style.translate = `${Math.round(Math.max(0, left))}px ${Math.round(Math.max(0, top))}px`;
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}
