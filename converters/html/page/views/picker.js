// Chooses among thousands of threads and labels: programs first, each kind by cost, and all of it searchable.
import { rankThreads } from "../model/activity.js";
import { formatShare } from "../model/format.js";
import { choosingThreads, labelKinds } from "../model/threads.js";
import { element, openAt, part, partsOf, pointBelow } from "./dom.js";
import { rankedTable } from "./table.js";
/** @import { App } from "../app.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { ThreadChoice } from "../model/threads.js" */
/** @import { TableContent } from "./table.js" */

/** @typedef {{choice: ThreadChoice, weight: number}} RankedThreads */

/** @param {ThreadChoice} choice */
function allNames({ name, aliases }) {
  return aliases.length ? `${name} (also ${aliases.join(", ")})` : name;
}

export class Picker {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.dialog = element("picker", HTMLDialogElement);
    this.filter = element("picker-filter", HTMLInputElement);
    this.opener = part("threads");
    this.opener.hidden = app.profile.data.threads.length < 2;
    /** @type {RankedThreads[]} */
    this.entries = [];
    this.opener.onclick = () => this.open();
    this.filter.oninput = () => this.list();
    this.filter.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      partsOf(this.dialog, "tbody button")[0]?.[event.key === "Enter" ? "click" : "focus"]();
    };
  }

  /** @param {Scene} scene */
  show({ selection }) {
    this.opener.textContent = (selection.threads ?? selection.label)?.name ?? "All threads";
  }

  open() {
    const { scene } = this.app;
    const { ranked, whole } = rankThreads(scene, null);
    const kinds = ["program", "thread name", ...labelKinds(scene.profile.data), "process", "thread"];
    /** @type {(choice: ThreadChoice) => boolean} */
    const repeatsProgram = ({ kind, name, members }) => {
      const program = kind === "thread name" ? scene.threadChoices.get(`program:${name}`) : undefined;
      return program?.members.size === members.size && [...members].every((thread) => program.members.has(thread));
    };
    this.entries = [
      { choice: { key: "", kind: "", name: "All threads", aliases: [], members: new Set() }, weight: whole },
      ...kinds.flatMap((kind) => ranked.filter(({ choice }) => choice.kind === kind && !repeatsProgram(choice))),
    ];
    this.filter.value = "";
    this.list();
    openAt(this.dialog, pointBelow(this.opener));
    part("picker-list").scrollTop = 0;
  }

  list() {
    const { lens, state } = this.app.scene;
    const whole = this.entries[0].weight;
    const words = this.filter.value.toLowerCase().split(" ");
    const rows = this.entries.filter(({ choice }) => {
      return words.every((word) => `${choice.kind} ${allNames(choice)}`.toLowerCase().includes(word));
    });
    /** @type {TableContent<RankedThreads>} */
    const content = {
      caption: "Programs and threads",
      columns: [
        { title: "Share", style: "share", text: (row) => formatShare(row.weight, whole), bar: (row) => row.weight / whole },
        { title: "Weight", style: "amount", text: (row) => lens.amount(row.weight) },
        { title: "Name", style: "name", text: (row) => allNames(row.choice) },
        { title: "Kind", style: "module", text: (row) => row.choice.kind },
      ],
      rows,
      key: (row) => row.choice.key,
      chosen: rows.find((row) => row.choice.key === state.threads),
      choose: (row) => {
        this.dialog.close();
        this.app.go(choosingThreads(row.choice.key));
      },
    };
    part("picker-list").replaceChildren(rankedTable(content, new Map()));
    part("picker-list").scrollTop = 0;
  }
}
