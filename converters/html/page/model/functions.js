// Joins captions into functions, as the text report does: inlined and out-of-line copies are one, and between runs
// a module may be renamed.

/**
 * @typedef {object} Caption
 * @property {string} text
 * @property {string[]} forms the text and then ever shorter forms of it
 * @property {string} kind one of KINDS
 * @property {string} role "own" for the user's code, "sleep" for the marker that ends one, or ""
 * @property {string} colour
 * @property {string} module
 * @property {string} file
 * @property {number} line
 */

/** Of the captions of a function, one of the earliest kind speaks for it. */
const KINDS = ["user", "kernel", "inlined", "jit", "group", "root"];

/** @param {Caption} caption */
export function isCode({ kind }) {
  return kind !== "group" && kind !== "root";
}

/** @param {string} text */
function hashText(text) {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 1000003) + text.charCodeAt(index)) >>> 0;
  return hash;
}

export class Functions {
  /**
   * @param {Caption[]} captions
   * @param {boolean} byNameAlone
   */
  constructor(captions, byNameAlone) {
    this.captions = captions;
    this.rank = Uint8Array.from(captions, ({ kind }) => KINDS.indexOf(kind));
    /** @type {number[]} the caption that speaks for each function */
    this.speaker = [];
    /** @type {string[]} */
    this.tokens = [];
    /** @type {Map<string, number>} */
    this.byToken = new Map();
    /** @type {Map<string, number>} */
    const byKey = new Map();
    this.ofCaption = Uint32Array.from(captions, (caption, id) => {
      const place = !isCode(caption) ? `/${caption.kind}` : byNameAlone ? "" : caption.module;
      const key = `${place}/${caption.text}`;
      const fn = byKey.get(key) ?? this.add(key, id);
      byKey.set(key, fn);
      if (this.rank[id] < this.rank[this.speaker[fn]]) this.speaker[fn] = id;
      return fn;
    });
    this.count = this.speaker.length;
  }

  /**
   * The address names a function by a hash, which is short and still holds once the page is written anew.
   * @param {string} key
   * @param {number} caption
   */
  add(key, caption) {
    let token = hashText(key).toString(36);
    if (this.byToken.has(token)) token += `-${this.speaker.length}`;
    this.byToken.set(token, this.speaker.length);
    this.tokens.push(token);
    return this.speaker.push(caption) - 1;
  }

  /**
   * -1 if there is none.
   * @param {string} token
   */
  find(token) {
    return this.byToken.get(token) ?? -1;
  }

  /** @param {number} fn */
  caption(fn) {
    return this.captions[this.speaker[fn]];
  }

  /**
   * Without template arguments.
   * @param {number} fn
   */
  shortName(fn) {
    const { text, forms } = this.caption(fn);
    return text.length > 60 && forms[1]?.includes("<…>") ? forms[1] : text;
  }
}
