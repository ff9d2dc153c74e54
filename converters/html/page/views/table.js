// A table of ranked rows. It holds one batch of them at first, since laying out thousands would hold up every click.
import { COUNT_FORMAT } from "../model/format.js";
import { button, create, moveFocus, partsOf } from "./dom.js";

const ROWS_AT_FIRST = 50;

/**
 * @template Row
 * @typedef {object} TableColumn
 * @property {string} title
 * @property {string} style the class of its cells; "name" is the row's header and its button
 * @property {(row: Row) => string} text
 * @property {(row: Row) => Node} [brief] what to show in place of a name's text
 * @property {(row: Row) => boolean} [isBlank] such rows come last, whichever way the table is sorted
 * @property {(row: Row) => number} [bar] from -1 to 1
 * @property {(row: Row) => boolean} [isFaint]
 * @property {string} [key] under which the table can be sorted by it
 * @property {(a: Row, b: Row) => number} [compare]
 */

/**
 * @template Row
 * @typedef {object} TableContent
 * @property {string} caption
 * @property {TableColumn<Row>[]} columns
 * @property {Row[]} rows
 * @property {(row: Row) => string} key
 * @property {(row: Row) => void} choose
 * @property {Row} [chosen]
 * @property {number} [rowsAtFirst]
 * @property {{by: string, set: (by: string) => void}} [sorting] "-" before a key reverses the order
 */

/**
 * @param {{title: string, style: string, key?: string}} column
 * @param {TableContent<unknown>["sorting"]} sorting
 */
export function headerCell({ title, style, key }, sorting) {
  const cell = Object.assign(create(`th.${style}`, title), { scope: "col" });
  if (!key || !sorting) return cell;
  const sorter = button(title, () => sorting.set(sorting.by === key ? `-${key}` : key));
  sorter.dataset.key = `sort ${key}`;
  cell.replaceChildren(sorter);
  const isText = style === "name" || style === "module";
  if (sorting.by.replace(/^-/, "") === key) {
    cell.setAttribute("aria-sort", (sorting.by === key) === isText ? "ascending" : "descending");
  }
  return cell;
}

/**
 * @template Row
 * @param {TableColumn<Row>} column
 * @param {Row} row
 */
export function figureCell({ style, text, bar, isFaint }, row) {
  const cell = create(`td.${style}`, text(row));
  const length = bar?.(row);
  if (length) cell.style.setProperty("--bar", `${Math.min(100, 100 * Math.abs(length)).toFixed(1)}%`);
  if (length && length < 0) cell.classList.add("less");
  if (isFaint?.(row)) cell.classList.add("faint");
  return cell;
}

/**
 * @template Row
 * @param {TableContent<Row>} content
 * @param {Row} row
 */
function tableRow({ caption, columns, key, choose, chosen }, row) {
  const cells = columns.map((column) => {
    if (column.style !== "name") return figureCell(column, row);
    const title = column.text(row);
    const name = Object.assign(create("button", column.brief?.(row) ?? title), { tabIndex: -1, title });
    name.dataset.key = `${caption} ${key(row)}`;
    return Object.assign(create("th.name", name), { scope: "row" });
  });
  const line = create("tr", ...cells);
  // By the second click of a double one, the first may have put another row under the pointer.
  line.onclick = ({ detail }) => {
    if (detail < 2) choose(row);
  };
  line.dataset.row = key(row);
  if (row === chosen) line.setAttribute("aria-current", "true");
  return line;
}

/**
 * Tab stops at one row, and the arrows lead to the others.
 * @template Row
 * @param {TableContent<Row>} content
 * @param {Map<string, number>} lengths by caption, how many rows the reader has asked for
 */
export function rankedTable(content, lengths) {
  const { caption, columns, rows, chosen, sorting, rowsAtFirst = ROWS_AT_FIRST } = content;
  const { compare, isBlank = () => false } = columns.find(({ key }) => key === sorting?.by.replace(/^-/, "")) ?? {};
  const sign = sorting?.by.startsWith("-") ? -1 : 1;
  if (compare) rows.sort((a, b) => Number(isBlank(a)) - Number(isBlank(b)) || sign * compare(a, b));
  const body = create("tbody");
  const more = button("", () => {
    const length = lengths.get(caption) ?? rowsAtFirst;
    lengths.set(caption, 4 * length);
    fill()[length]?.focus();
  });
  const fill = () => {
    const listed = rows.slice(0, lengths.get(caption) ?? rowsAtFirst);
    if (chosen !== undefined && rows.indexOf(chosen) >= listed.length) listed.push(chosen);
    body.replaceChildren(...listed.map((row) => tableRow(content, row)));
    const names = partsOf(body, "button");
    if (names.length) (partsOf(body, "[aria-current] button")[0] ?? names[0]).tabIndex = 0;
    more.textContent = `Show more of the other ${COUNT_FORMAT.format(rows.length - listed.length)}`;
    more.hidden = listed.length === rows.length;
    return names;
  };
  fill();
  body.onkeydown = (event) => moveFocus(event, partsOf(body, "button"));
  const head = create("thead", create("tr", ...columns.map((column) => headerCell(column, sorting))));
  const table = create("table", create("caption", caption), head, body);
  return create("div.ranked", table, rows.length ? more : create("p.note", "None"));
}
