// The sets of threads that a reader can choose. A thread here has one name and one set of labels, so a label is such
// a set too.
import { formatShare } from "./format.js";
/** @import { State } from "./address.js" */
/** @import { Data, Profile } from "./profile.js" */
/** @import { Column } from "./selection.js" */

/**
 * @typedef {object} ThreadChoice
 * @property {string} key such as "tid:1203" or "label:state=blocked"
 * @property {string} kind "program", "thread name", "process", "thread", or "label " and its key
 * @property {string} name
 * @property {string[]} aliases the other names that a process or a thread has had
 * @property {Set<number>} members
 */

/** The values of the label "state", as the text report words them. */
const STATES = [["running", "running"], ["blocked", "blocked"], ["preempted", "waiting for a CPU after preemption"]];

/** @param {Profile} profile */
function openingWeights({ data, cells }) {
  const { rows } = cells[data.view.metric];
  const weights = new Float64Array(data.threads.length);
  rows.weights.forEach((weight, row) => (weights[rows.group[row]] += weight));
  return weights;
}

/**
 * Every choice, by key. Ids differ from run to run, so a comparison offers none. What had several names, as after an
 * exec, goes by the costliest.
 * @param {Profile} profile
 * @returns {Map<string, ThreadChoice>}
 */
export function threadChoices(profile) {
  const { data, compares } = profile;
  const weights = openingWeights(profile);
  /** @type {Map<string, {kind: string, id: string, names: Map<string, number>, members: Set<number>}>} */
  const groups = new Map();
  data.threads.forEach(([comm, pid, tid, ...labels], thread) => {
    /** @type {(key: string, kind: string, name: string, id?: string) => void} */
    const join = (key, kind, name, id = "") => {
      const group = groups.get(key) ?? { kind, id, names: new Map(), members: new Set() };
      groups.set(key, group);
      group.names.set(name, (group.names.get(name) ?? 0) + weights[thread]);
      group.members.add(thread);
    };
    const name = comm || "[unknown]";
    const program = data.programs[thread] || name;
    join(`program:${program}`, "program", program);
    join(`comm:${name}`, "thread name", name);
    if (!compares && pid >= 0) join(`pid:${pid}`, "process", program, ` ${pid}`);
    if (!compares && tid >= 0) join(`tid:${tid}`, "thread", name, ` ${pid}/${tid}`);
    for (const [key, value] of labels) join(`label:${key}=${value}`, `label ${key}`, `${key}=${value}`);
  });
  const choices = [...groups].map(([key, { kind, id, names, members }]) => {
    const [name, ...aliases] = [...names].sort((a, b) => b[1] - a[1]).map(([text]) => text);
    return { key, kind, name: name + id, aliases, members };
  });
  return new Map(choices.map((choice) => [choice.key, choice]));
}

/** @param {Data} data */
export function labelKinds({ threads }) {
  return [...new Set(threads.flatMap(([, , , ...labels]) => labels.map(([key]) => `label ${key}`)))].sort();
}

/**
 * The change of state that makes a choice. A label narrows the chosen threads, and does not replace them.
 * @param {string} key "": all
 * @returns {Partial<State>}
 */
export function choosingThreads(key) {
  if (!key) return { threads: "", label: "" };
  return key.startsWith("label:") ? { label: key } : { threads: key };
}

/**
 * Such as "20.00% running, 80.00% blocked", or "" if the samples have no state.
 * @param {Map<string, ThreadChoice>} choices
 * @param {Column} column
 */
export function describeStates(choices, column) {
  const parts = STATES.flatMap(([value, wording]) => {
    let weight = 0;
    for (const thread of choices.get(`label:state=${value}`)?.members ?? []) weight += column.ofThread[thread];
    return weight ? `${formatShare(weight, column.total(0))} ${wording}` : [];
  });
  return parts.join(", ");
}
