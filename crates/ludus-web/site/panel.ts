/** The panel that edits a graph's settings and files. */

import type { Draft } from "./draft.js";
import { find, markUnapplied, offer } from "./elements.js";
import { describeGraph, type LudusError, type Setting, type Value } from "./ludus.js";

const files = find("#file", HTMLSelectElement);
const text = find("#text", HTMLTextAreaElement);
const lines = find("#lines", HTMLPreElement);

const list = find("#settings", HTMLElement);

/** Stands for the configuration among the settings, none of which has an empty id. */
const CONFIGURATION = { id: "", label: "Configuration", range: null } as const;

const nameOf = (value: Value): string => (typeof value === "string" ? value : JSON.stringify(value));

/** `record` is called at each keystroke, and `commit` once the user has finished with the field. */
function control(setting: Setting, record: (value: Value) => void, commit: () => void): HTMLLabelElement {
  const label = Object.assign(document.createElement("label"), { textContent: setting.label, title: setting.id });
  const { choices, range, value } = setting;
  if (choices) {
    const select = label.appendChild(document.createElement("select"));
    offer(select, choices.map(nameOf), nameOf(value));
    select.oninput = () => record(choices[select.selectedIndex] ?? value);
  } else {
    const input = label.appendChild(document.createElement("input"));
    Object.assign(
      input,
      range
        ? { type: "number", min: range[0], max: range[1], step: "any", value }
        : { type: "checkbox", checked: value },
    );
    input.oninput = () => record(range ? input.value : input.checked);
  }
  label.onchange = commit;
  return label;
}

/** With the values that it drew with. */
function settingsOf({ drawn }: Draft): readonly Setting[] {
  const { configurations, settings } = describeGraph(drawn);
  if (configurations.length < 2) return settings;
  return [{ ...CONFIGURATION, value: drawn.configuration ?? "", choices: configurations }, ...settings];
}

export class Panel {
  #draft: Draft | undefined;
  /** Each field's setting, with the value that the field holds. */
  #fields: Setting[] = [];
  readonly #apply: () => void;

  constructor(apply: (draft: Draft) => void) {
    this.#apply = () => this.#draft && apply(this.#draft);
    files.onchange = () => this.#open(files.value);
    text.onscroll = () => (lines.scrollTop = text.scrollTop);
    text.oninput = () => {
      if (this.#draft) this.#draft.files[files.value] = text.value;
      this.#number(null);
    };
    text.onkeydown = (event) => {
      if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
      event.preventDefault();
      this.#apply();
    };
    find("#apply", HTMLButtonElement).onclick = this.#apply;
  }

  /** Shows a graph, whose draft is written to as the user types. */
  show(draft: Draft | undefined): void {
    const isSame = draft === this.#draft;
    this.#draft = draft;
    find("#graph", HTMLElement).hidden = !draft;
    if (!draft) return;
    this.#showSettings(draft, isSame);
    if (isSame) return this.#number(null);
    const names = Object.keys(draft.files).filter((it) => !it.endsWith(".base64"));
    offer(files, names, "");
    this.#open(names.find((it) => it.endsWith(".wgsl")) ?? draft.drawn.manifest);
  }

  /** Goes to an error's line, if that is in one of the files. */
  point({ source, line }: NonNullable<LudusError["location"]>): void {
    if (!line || this.#draft?.files[source] === undefined) return;
    if (files.value !== source) this.#open(source);
    this.#number(line);
    lines.querySelector("mark")?.scrollIntoView({ block: "nearest" });
    text.scrollTop = lines.scrollTop;
  }

  #showSettings(draft: Draft, isSame: boolean): void {
    const drawn = settingsOf(draft);
    const wanted = drawn.map((it) => ({ ...it, value: it.id ? draft.get(it) : (draft.configuration ?? "") }));
    // Replacing a field would take away the user's caret, an open list, or a click that has begun.
    if (!isSame || JSON.stringify(wanted) !== JSON.stringify(this.#fields)) {
      const record = (setting: Setting, index: number, value: Value): void => {
        this.#fields[index] = { ...setting, value };
        if (setting.id) draft.set(setting, value);
        else draft.configuration = String(value);
      };
      const controls = wanted.map((it, index) => control(it, (value) => record(it, index, value), this.#apply));
      const [focus, top] = [[...list.children].findIndex((it) => it.contains(document.activeElement)), list.scrollTop];
      // A browser may send `change` from a field as it is removed.
      for (const label of list.querySelectorAll("label")) label.onchange = null;
      list.replaceChildren(...controls);
      list.scrollTop = isSame ? top : 0;
      controls[focus]?.control?.focus();
      this.#fields = wanted;
    }
    list.querySelectorAll<HTMLElement>("input, select").forEach((field, index) => {
      const setting = drawn[index];
      if (setting) markUnapplied(field, setting.id ? !draft.hasDrawn(setting) : draft.configuration !== setting.value);
    });
  }

  #open(name: string): void {
    files.value = name;
    text.value = this.#draft?.files[name] ?? "";
    text.setSelectionRange(0, 0);
    text.scrollTop = 0;
    this.#number(null);
  }

  #number(marked: number | null): void {
    const number = (line: number): Node | string =>
      line === marked
        ? Object.assign(document.createElement("mark"), { textContent: `${String(line)}\n` })
        : `${String(line)}\n`;
    lines.replaceChildren(...text.value.split("\n").map((_, index) => number(index + 1)));
    lines.scrollTop = text.scrollTop;
  }
}
