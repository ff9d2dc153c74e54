// Joins captions into functions, as the text report does: inlined and out-of-line copies are one. perfconv has
// already paired the functions of a comparison, and a function of the base comes with its partner's name and module.

/**
 * @typedef {object} Caption
 * @property {string} text with its file, if the module has another function of that name
 * @property {string[]} forms the text, that without arguments, and the end of that from the method on
 * @property {string} kind one of KINDS
 * @property {string} role "own" for the user's code, "sleep" for the marker that ends one, or ""
 * @property {string} colour
 * @property {string} module
 * @property {string} file
 * @property {number} line
 */

/** Of the captions of a function, one of the earliest kind speaks for it. */
const KINDS = ["user", "kernel", "inlined", "jit", "group", "root"];

const LONGEST_WHOLE_NAME = 60;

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
  /** @param {Caption[]} captions */
  constructor(captions) {
    this.captions = captions;
    this.rank = Uint8Array.from(captions, ({ kind }) => KINDS.indexOf(kind));
    /** @type {number[]} the caption that speaks for each function */
    this.speaker = [];
    /** @type {string[]} */
    this.tokens = [];
    /** @type {Map<string, number>} */
    this.byToken = new Map();
    /** @type {Map<string, number>} */
    this.byKey = new Map();
    this.ofCaption = Uint32Array.from(captions, (caption, id) => {
      const place = isCode(caption) ? caption.module : `/${caption.kind}`;
      const key = `${place}/${caption.text}`;
      const fn = this.byKey.get(key) ?? this.add(key, id);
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
    this.byKey.set(key, this.speaker.length);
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

  /**
   * -1 if there is none.
   * @param {string} module
   * @param {string} text
   */
  named(module, text) {
    return this.byKey.get(`${module}/${text}`) ?? -1;
  }

  /** @param {number} fn */
  caption(fn) {
    return this.captions[this.speaker[fn]];
  }

  /**
   * A long name is without its arguments.
   * @param {number} fn
   */
  shortName(fn) {
    return this.nameParts(fn).join("");
  }

  /**
   * The short name in two: what can give way where there is no room, and the method.
   * @param {number} fn
   */
  nameParts(fn) {
    const { text, forms: [, scoped, method] } = this.caption(fn);
    if (text.length > LONGEST_WHOLE_NAME) return [scoped.slice(0, -method.length), method];
    const start = Math.max(0, text.lastIndexOf(method.split("…")[0]));
    return [text.slice(0, start), text.slice(start)];
  }
}
