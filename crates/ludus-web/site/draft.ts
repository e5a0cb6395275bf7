/** A graph with the user's edits. They are recorded as they are typed, and stay when the graph refuses them. */

import { describeGraph, type Graph, type Setting, type Value } from "./ludus.js";

type Values = Record<string, Value>;

/** A field gives a number as text, which means the same to a graph. */
function haveSameEntries(a: Readonly<Values>, b: Readonly<Values>): boolean {
  return [...Object.keys(a), ...Object.keys(b)].every((key) => String(a[key]) === String(b[key]));
}

function isSame(a: Graph, b: Graph): boolean {
  return (
    a.configuration === b.configuration && haveSameEntries(a.values, b.values) && haveSameEntries(a.files, b.files)
  );
}

export class Draft {
  /** The last version that drew. */
  drawn: Graph;
  /** The last version that the user has in a file, or the template. */
  saved: Graph;
  readonly files: Record<string, string>;
  configuration: string | null;
  readonly #opened: Graph;
  /** The values that hold in every configuration. */
  readonly #settings: Values = {};
  /** Each configuration has options of its own, which the others would refuse. */
  readonly #options = new Map<string | null, Values>();

  constructor(graph: Graph) {
    this.drawn = this.saved = this.#opened = graph;
    this.files = { ...graph.files };
    this.configuration = graph.configuration;
    const { settings } = describeGraph(graph);
    for (const [id, value] of Object.entries(graph.values)) {
      this.#valuesOf(settings.find((it) => it.id === id))[id] = value;
    }
  }

  /** The graph with every edit. */
  get edited(): Graph {
    const values = { ...this.#settings, ...this.#options.get(this.configuration) };
    return { manifest: this.drawn.manifest, files: { ...this.files }, configuration: this.configuration, values };
  }

  get isDrawn(): boolean {
    return isSame(this.edited, this.drawn);
  }

  get isSaved(): boolean {
    return isSame(this.edited, this.saved);
  }

  get isAsOpened(): boolean {
    return isSame(this.edited, this.#opened);
  }

  /** Records that an edited version drew. */
  accept(graph: Graph): void {
    const { configuration, values } = this.drawn;
    if (graph.configuration !== configuration) {
      // An option that was refused would bar the way back to its configuration, and has no field until then.
      const ids = Object.keys(this.#options.get(configuration) ?? {});
      this.#options.set(configuration, Object.fromEntries(Object.entries(values).filter(([id]) => ids.includes(id))));
    }
    this.drawn = graph;
  }

  /** What the user has chosen for a setting of the graph that drew. */
  get(setting: Setting): Value {
    return this.#valuesOf(setting)[setting.id] ?? setting.value;
  }

  /** Whether the picture has that choice. */
  hasDrawn(setting: Setting): boolean {
    return String(this.#valuesOf(setting)[setting.id]) === String(this.drawn.values[setting.id]);
  }

  set(setting: Setting, value: Value): void {
    this.#valuesOf(setting)[setting.id] = value;
  }

  #valuesOf(setting: Setting | undefined): Values {
    if (!setting?.choices) return this.#settings;
    const options = this.#options.get(this.drawn.configuration) ?? {};
    this.#options.set(this.drawn.configuration, options);
    return options;
  }
}
