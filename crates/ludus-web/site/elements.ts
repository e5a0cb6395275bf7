/** The page's own elements. Text from a scene or a graph only ever enters them as text. */

export function find<T extends Element>(selector: string, type: new () => T): T {
  const found = document.querySelector(selector);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${selector}`);
}

export function offer(select: HTMLSelectElement, names: readonly string[], chosen: string): void {
  select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

/** Marks a field that holds what the picture was not drawn with. */
export function markUnapplied(field: HTMLElement, isUnapplied: boolean): void {
  field.classList.toggle("unapplied", isUnapplied);
  if (isUnapplied) field.title = "The picture does not have this value";
  else field.removeAttribute("title");
}

export function save(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
