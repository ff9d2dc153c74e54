// Reads the data that perfconv puts after the page.
"use strict";

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} unit
 * @property {boolean} countsSamples
 * @property {boolean} isBase it belongs to the profile that the others are compared with
 * @property {number} base its counterpart in that profile, or -1
 */

/**
 * @typedef {object} Data
 * @property {string} title
 * @property {string} command
 * @property {string} host
 * @property {number} durationNs
 * @property {string[]} warnings
 * @property {string} rootColour
 * @property {[name: string, colour: string][]} legend
 * @property {string[]} scale colours from better to worse
 * @property {{metric: number, bySamples: boolean, inverted: boolean}} view what to open with
 * @property {Metric[]} metrics
 * @property {{cycles: number, instructions: number, grouped: boolean}} [ipc]
 * @property {[name: string, pid: number, tid: number][]} threads sorted by name
 * @property {[text: string, scoped: string, unscoped: string, kind: string, colour: string, module: number,
 *   file: number, line: number][]} captions
 * @property {string[]} paths the modules and files of captions
 * @property {string} packed base64 of gzip of varints: the tree (see readTree), then series to the end
 */

/**
 * @typedef {object} Caption
 * @property {string} text
 * @property {string[]} forms the text and then ever shorter forms of it
 * @property {string} kind
 * @property {string} colour
 * @property {string} module
 * @property {string} file
 * @property {number} line
 */

/**
 * Nodes are in preorder, so the subtree of a node is the range from it up to its `end`. Node 0 is the root.
 * @typedef {{caption: Uint32Array, parent: Uint32Array, end: Uint32Array}} Tree
 */

/**
 * The self weights of one thread in one metric.
 * @typedef {{metric: number, thread: number, nodes: Uint32Array, samples: Float64Array, weights: Float64Array}} Series
 */

/** @typedef {{data: Data, captions: Caption[], tree: Tree, series: Series[]}} Profile */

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
 * The number of nodes; then for each but the root, how many levels above the previous node its parent is, and
 * its caption.
 * @param {VarintReader} reader
 * @param {number} rootCaption
 * @returns {Tree}
 */
function readTree(reader, rootCaption) {
  const count = reader.next();
  const caption = new Uint32Array(count);
  const parent = new Uint32Array(count);
  const end = new Uint32Array(count).fill(count);
  caption[0] = rootCaption;
  for (let node = 1; node < count; node++) {
    let above = node - 1;
    for (let levels = reader.next(); levels > 0; levels--) {
      end[above] = node;
      above = parent[above];
    }
    parent[node] = above;
    caption[node] = reader.next();
  }
  return { caption, parent, end };
}

/**
 * The metric, the thread, the number of rows and the weight of every sample (0 if it varies); then the columns:
 * nodes as differences, samples, and weights if they vary.
 * @param {VarintReader} reader
 * @returns {Series}
 */
function readSeries(reader) {
  const [metric, thread, count, period] = reader.column(4);
  const nodes = new Uint32Array(count);
  for (let row = 0, node = 0; row < count; row++) nodes[row] = node += reader.next();
  const samples = reader.column(count);
  const weights = period ? samples.map((number) => number * period) : reader.column(count);
  return { metric, thread, nodes, samples, weights };
}

/**
 * @param {Data} data
 * @returns {Promise<Profile>}
 */
async function readProfile(data) {
  const captions = data.captions.map(([text, scoped, unscoped, kind, colour, module, file, line]) => {
    const forms = [text, scoped, unscoped].filter(Boolean);
    return { text, forms, kind, colour, module: data.paths[module], file: data.paths[file], line };
  });
  captions.push({ text: "all", forms: ["all"], kind: "root", colour: data.rootColour, module: "", file: "", line: 0 });
  const reader = await unpack(data.packed);
  const tree = readTree(reader, captions.length - 1);
  const series = [];
  while (reader.at < reader.bytes.length) series.push(readSeries(reader));
  return { data, captions, tree, series };
}
