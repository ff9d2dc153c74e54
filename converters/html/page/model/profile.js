// Reads the data that perfconv puts after the page.
import { Functions, isCode } from "./functions.js";

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} unit
 * @property {"none" | "some" | "all"} sleeps which of its samples are sleeps
 * @property {boolean} countsSamples
 * @property {boolean} isBase it belongs to the profile that the others are compared with
 * @property {number} base its counterpart in that profile, or -1
 */

/**
 * A routine's instructions. A distance counts bytes from its address, a target is the index of the instruction that a
 * jump leads to, and a place is an index into the code's places. The last two are -1 if there is none.
 * @typedef {object} Routine
 * @property {string} title
 * @property {string} address in hex
 * @property {[distance: number, text: string, remark: string, target: number, place: number][]} instructions
 */

/**
 * @typedef {object} Code
 * @property {string} note
 * @property {Routine[]} routines whose instructions, counted from 1 through all of them, are those of the sites
 * @property {[outer: number, name: number, file: number, line: number][]} places a line, and where it is inlined, or -1
 * @property {string[]} strings their names and files
 */

/**
 * @typedef {object} Data
 * @property {string} title
 * @property {string} command
 * @property {string} host
 * @property {number} durationNs
 * @property {string[]} warnings
 * @property {string} baseName
 * @property {number} baseScale what the opening metric of the base was multiplied by; 0: it was not scaled
 * @property {string} verdict on a comparison, without its full stop
 * @property {string[]} culprits its grounds
 * @property {string[]} remarks
 * @property {number} runs that every weight is the sum of; a base is scaled to as many
 * @property {number} baseRuns
 * @property {number} [wholeMargin] how far chance moves the change of the opening metric, if a side has several runs
 * @property {[module: string, text: string, qualifier: string, self: number, total: number][]} [margins] the same
 * @property {string} rootColour
 * @property {[name: string, colour: string][]} legend
 * @property {string[]} scale colours from better to worse
 * @property {number[]} changeSteps shares of the base at which a change takes the next colour
 * @property {{metric: number, bySamples: boolean, inverted: boolean}} view what to open with
 * @property {Metric[]} metrics
 * @property {{cycles: number, instructions: number, grouped: boolean}} [ipc]
 * @property {[name: string, pid: number, tid: number, ...labels: [key: string, value: string][]][]} threads
 * @property {string[]} programs by thread, the name of its process if that is not its own
 * @property {number} fromNs where the first bucket of time begins, as --time counts
 * @property {number} bucketNs
 * @property {[text: string, scoped: string, unscoped: string, kind: string, role: string, colour: string,
 *   module: number, file: number, line: number, qualifier: string][]} captions sorted by text
 * @property {string[]} paths modules and files
 * @property {[file: string, lines: [number, string][]][]} [excerpts]
 * @property {Code} [code]
 * @property {string} packed base64 of gzip of varints: sites, stacks, and each metric's rows and ticks
 */

/**
 * A source line of a caption. Where the page has the code, each instruction of the line is a site; else that is 0.
 * @typedef {{caption: number, file: number, line: number, instruction: number}} Site
 */

/**
 * A tree of sites, in which a parent comes before its children. Node 0 is the root. The root and each group frame
 * have a spare child, `hiddenUnder` them, for the stacks whose every frame gets hidden.
 * @typedef {{site: Uint32Array, fn: Uint32Array, parent: Uint32Array, hiddenUnder: Map<number, number>}} Stacks
 */

/**
 * A sparse table. Rows are grouped by thread and their items are nodes; ticks by bucket, and their items are rows.
 * @typedef {{group: Uint32Array, item: Uint32Array, samples: Float64Array, weights: Float64Array}} Cells
 */

/**
 * @typedef {object} Profile
 * @property {Data} data
 * @property {Functions} functions
 * @property {Site[]} sites
 * @property {Stacks} stacks
 * @property {{rows: Cells, ticks: Cells}[]} cells by metric
 * @property {number} bucketCount
 * @property {boolean} compares
 * @property {Map<number, {self: number, total: number}>} margins by function
 */

class VarintReader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  next() {
    let byte = this.bytes[this.at++];
    let value = byte & 127;
    for (let scale = 128; byte > 127; scale *= 128) {
      byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
    }
    return value;
  }

  /** @param {number} count */
  column(count) {
    const values = new Float64Array(count);
    for (let index = 0; index < count; index++) values[index] = this.next();
    return values;
  }
}

/** @param {string} base64 */
async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new VarintReader(new Uint8Array(await new Response(inflated).arrayBuffer()));
}

/**
 * The number of nodes; then in preorder for each but the root, how many levels above the previous node its parent
 * is, and its site.
 * @param {VarintReader} reader
 * @param {Site[]} sites of which the last two are "[hidden]" and the root
 * @param {Functions} functions
 * @returns {Stacks}
 */
function readStacks(reader, sites, functions) {
  const count = reader.next();
  const isGroup = sites.map(({ caption }) => !isCode(functions.captions[caption]));
  const room = count + isGroup.filter(Boolean).length;
  const site = new Uint32Array(room).fill(sites.length - 2);
  const parent = new Uint32Array(room);
  const hiddenUnder = new Map([[0, count]]);
  site[0] = sites.length - 1;
  for (let node = 1; node < count; node++) {
    let above = node - 1;
    for (let levels = reader.next(); levels > 0; levels--) above = parent[above];
    parent[node] = above;
    site[node] = reader.next();
    if (isGroup[site[node]]) hiddenUnder.set(node, count + hiddenUnder.size);
  }
  for (const [group, spare] of hiddenUnder) parent[spare] = group;
  return { site, fn: site.map((id) => functions.ofCaption[sites[id].caption]), parent, hiddenUnder };
}

/**
 * The number of cells, and the weight of every sample (0 if it varies). For each group, its number, its size and its
 * items as differences. Then all samples, and all weights if they vary.
 * @param {VarintReader} reader
 * @returns {Cells}
 */
function readCells(reader) {
  const [count, period] = reader.column(2);
  const group = new Uint32Array(count);
  const item = new Uint32Array(count);
  for (let cell = 0; cell < count; ) {
    const number = reader.next();
    const end = cell + reader.next();
    if (!(end > cell)) throw new Error("the data is cut short");
    group.fill(number, cell, end);
    for (let last = 0; cell < end; cell++) item[cell] = last += reader.next();
  }
  const samples = reader.column(count);
  return { group, item, samples, weights: period ? samples.map((number) => number * period) : reader.column(count) };
}

/**
 * @param {string} name
 * @param {string} qualifier
 */
function qualified(name, qualifier) {
  return qualifier ? `${name} (${qualifier})` : name;
}

/**
 * @param {Data} data
 * @param {Functions} functions
 */
function readMargins({ margins = [] }, functions) {
  return new Map(margins.map(([module, text, qualifier, self, total]) => {
    return [functions.named(module, qualified(text, qualifier)), { self, total }];
  }));
}

/**
 * @param {Data} data
 * @returns {Promise<Profile>}
 */
export async function readProfile(data) {
  const reader = await unpack(data.packed);
  const sites = Array.from({ length: reader.next() }, () => {
    return { caption: reader.next(), file: reader.next(), line: reader.next(), instruction: data.code ? reader.next() : 0 };
  });
  for (const [text, kind] of [["[hidden]", "user"], ["all", "root"]]) {
    sites.push({ caption: data.captions.length, file: 0, line: 0, instruction: 0 });
    data.captions.push([text, "", "", kind, "", data.rootColour, 0, 0, 0, ""]);
  }
  const captions = data.captions.map(([text, scoped, unscoped, kind, role, colour, module, file, line, qualifier]) => {
    const forms = [text, scoped || text, unscoped || scoped || text].map((form) => qualified(form, qualifier));
    return { text: forms[0], forms, kind, role, colour, module: data.paths[module], file: data.paths[file], line };
  });
  const compares = data.metrics.some(({ isBase }) => isBase);
  const functions = new Functions(captions);
  const stacks = readStacks(reader, sites, functions);
  const cells = data.metrics.map(() => ({ rows: readCells(reader), ticks: readCells(reader) }));
  const bucketCount = Math.max(0, ...cells.map(({ ticks }) => (ticks.group.at(-1) ?? -1) + 1));
  return { data, functions, sites, stacks, cells, bucketCount, compares, margins: readMargins(data, functions) };
}
