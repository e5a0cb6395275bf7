/** The scenes in the page's list. A file takes the place of an earlier one of its name only once it has drawn. */

import type { SceneSource } from "./ludus.js";

export class Shelf {
  /** The newest version of each comes last. */
  readonly #versions = new Map<string, SceneSource[]>();

  get names(): string[] {
    return [...this.#versions.keys()];
  }

  add(name: string, source: SceneSource = name): void {
    this.#versions.set(name, [...(this.#versions.get(name) ?? []), source]);
  }

  /** Gives `draw` the newest version. A name that is not in the list is an address, and joins it if it draws. */
  async open(name: string, draw: (source: SceneSource) => Promise<void>): Promise<void> {
    const versions = this.#versions.get(name) ?? [];
    const source = versions.at(-1) ?? name;
    try {
      await draw(source);
    } catch (error) {
      if (versions.length > 1) {
        versions.pop();
        (error as Error).message += `\n  note: the list keeps the earlier "${name}"`;
      }
      throw error;
    }
    this.#versions.set(name, [source]);
  }
}
