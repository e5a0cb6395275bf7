/** The page around the viewer. It uses only what `ludus.ts` exports. */

import { Draft } from "./draft.js";
import { find, markUnapplied, offer, save } from "./elements.js";
import * as ludus from "./ludus.js";
import { Panel } from "./panel.js";
import { Shelf } from "./shelf.js";

const OWN = new Map<string, ludus.Renderer>([
  ["Raster", "raster"],
  ["Path tracer", "path"],
]);
/** How far the slider goes from the exposure that a scene opens with. */
const SLIDER_STOPS = 8;
const RESOLUTIONS: readonly string[] = ["100%", "50%", "25%"];

const [sceneList, rendererList] = [find("#scene", HTMLSelectElement), find("#renderer", HTMLSelectElement)];
const [samples, exposure] = [find("#samples", HTMLInputElement), find("#exposure", HTMLInputElement)];
const [resolution, toneMap] = [find("#resolution", HTMLSelectElement), find("#tone-map", HTMLSelectElement)];
const denoise = find("#denoise", HTMLInputElement);
const [errorBox, statusLine] = [find("#error", HTMLElement), find("#status", HTMLElement)];
const summaries = new Map(ludus.templates().map((it) => [it.name, it.summary]));
const scenes = new Shelf();
/** The graphs that have drawn, by their names in the list of renderers. */
const drafts = new Map<string, Draft>();
/** What the panel says about a dropped graph. */
const remarks = new Map<string, string>();
const chosen = { scene: "builtin:cornell-box", renderer: "Raster" };
const panel = new Panel((draft) => attempt(() => apply(draft)));
let work: Promise<void> = Promise.resolve();
let waiting = 0;
/** The exposure that the user has given to this scene. */
let givenStops: number | undefined;

function report(error: unknown): void {
  const hasCrashed = error instanceof WebAssembly.RuntimeError;
  const message = hasCrashed
    ? "Ludus has stopped, perhaps for want of memory\n  help: reload the page"
    : (error as Error).message;
  errorBox.textContent = `error: ${message}`;
  errorBox.hidden = false;
}

const viewer = await ludus.Viewer.create(find("canvas", HTMLCanvasElement)).catch((error: unknown) => {
  statusLine.textContent = "Stopped";
  report(error);
  throw error;
});

function showStatus(): void {
  const { samples, isDone, notes } = viewer.status;
  const progress = viewer.view.renderer === "raster" ? "" : ` · ${String(samples)} samples`;
  statusLine.textContent =
    waiting > 0 || samples === 0
      ? "Working…"
      : `${viewer.hasWebGpu ? "WebGPU" : "WebGL 2"}${progress}${isDone ? " · done" : ""}`;
  find("#notes", HTMLElement).hidden = notes.length === 0;
  find("#notes summary", HTMLElement).textContent = `Notes (${String(notes.length)})`;
  const [list, text] = [find("#notes pre", HTMLElement), notes.join("\n")];
  if (list.textContent !== text) list.textContent = text;
}

/** The address holds what a reload, or whoever is sent it, needs for the same view. */
function writeLink(): void {
  const link = new URLSearchParams();
  if (typeof viewer.view.scene === "string") link.set("scene", chosen.scene);
  if (OWN.has(chosen.renderer) || summaries.has(chosen.renderer)) link.set("renderer", chosen.renderer);
  if (String(viewer.view.samples) !== samples.defaultValue) link.set("samples", String(viewer.view.samples));
  if (givenStops !== undefined) link.set("exposure", String(givenStops));
  if (viewer.toneMap) link.set("tone-map", viewer.toneMap);
  if (viewer.view.denoise) link.set("denoise", "1");
  if (resolution.selectedIndex > 0) link.set("resolution", String(parseInt(resolution.value)));
  history.replaceState(null, "", `#${link.toString()}`);
}

function showExposure(): void {
  const stops = viewer.exposure;
  if (givenStops === undefined || stops < Number(exposure.min) || stops > Number(exposure.max)) {
    [exposure.min, exposure.max] = [String(stops - SLIDER_STOPS), String(stops + SLIDER_STOPS)];
  }
  exposure.value = String(stops);
}

/** Puts the page back in step with what is drawing. It never overwrites what the user has typed. */
function refresh(): void {
  offer(sceneList, scenes.names, chosen.scene);
  offer(rendererList, [...new Set([...OWN.keys(), ...summaries.keys(), ...drafts.keys()])], chosen.renderer);
  const draft = drafts.get(chosen.renderer);
  panel.show(draft);
  find("#summary", HTMLElement).textContent = summaries.get(chosen.renderer) ?? remarks.get(chosen.renderer) ?? "";
  denoise.disabled = find("#save-exr", HTMLButtonElement).disabled = viewer.view.renderer !== "path";
  [samples.disabled, exposure.disabled] = [viewer.view.renderer === "raster", Boolean(draft)];
  showExposure();
  markUnapplied(samples, samples.valueAsNumber !== viewer.view.samples);
  writeLink();
}

/** Runs one action after another, and shows the error of the last. */
function attempt(action: () => Promise<void> | void): void {
  waiting += 1;
  showStatus();
  work = work
    .then(async () => {
      // Compiling blocks the page, so "Working…" is painted first.
      await new Promise((resolve) => setTimeout(resolve, 30));
      let location: ludus.LudusError["location"] | undefined;
      try {
        await action();
        errorBox.hidden = true;
      } catch (error) {
        report(error);
        location = (error as Partial<ludus.LudusError>).location;
      }
      waiting -= 1;
      refresh();
      if (location) panel.point(location);
      showStatus();
    })
    .catch(report);
}

async function chooseScene(name: string): Promise<void> {
  await scenes.open(name, (scene) => viewer.show({ scene }));
  chosen.scene = name;
  giveExposure(undefined);
}

/** A template brings its own example, unless the scene is the user's. */
async function chooseRenderer(
  name: string,
  { keepsScene = false, graph }: { keepsScene?: boolean; graph?: ludus.Graph } = {},
): Promise<void> {
  const own = OWN.get(name);
  if (own) {
    await viewer.show({ renderer: own });
  } else {
    const draft = (graph ? undefined : drafts.get(name)) ?? new Draft(graph ?? ludus.template(name));
    const example =
      !keepsScene && chosen.scene.startsWith("builtin:") ? ludus.describeGraph(draft.drawn).exampleScene : null;
    if (example && example !== chosen.scene) {
      await scenes.open(example, (scene) => viewer.show({ renderer: draft.drawn, scene }));
      chosen.scene = example;
      giveExposure(undefined);
    } else {
      await viewer.show({ renderer: draft.drawn });
    }
    drafts.set(name, draft);
  }
  chosen.renderer = name;
}

/** Draws a graph's edits. If it has none that are new, the picture keeps its samples. */
async function apply(draft: Draft): Promise<void> {
  // Another renderer may have been chosen while this waited its turn.
  if (draft !== drafts.get(chosen.renderer) || draft.isDrawn) return;
  const graph = draft.edited;
  await viewer.show({ renderer: graph });
  draft.accept(graph);
}

async function saveGraph(name: string): Promise<void> {
  const draft = drafts.get(name);
  if (!draft) return;
  await apply(draft);
  const { drawn, saved } = draft;
  const blob = ludus.writeGraph(drawn);
  save(blob, `${name.replace(/^.*\/|\.lurgrt$/gi, "")}.lurgrt`);
  const { files } = ludus.readGraph(new Uint8Array(await blob.arrayBuffer()));
  draft.saved = { ...drawn, files: { ...saved.files, ...files } };
  const unsaved = Object.keys(drawn.files).filter((it) => !(it in files) && drawn.files[it] !== saved.files[it]);
  if (unsaved.length > 0) {
    throw new Error(
      `the graph is saved without your edits of ${unsaved.join(", ")}\n` +
        "  help: a package holds only the files that its graph reads, so copy that text from here",
    );
  }
}

/** A package takes the place of an earlier one of its name, unless that has been edited here. */
async function openGraph(path: string, blob: Blob): Promise<void> {
  const graph = ludus.readGraph(new Uint8Array(await blob.arrayBuffer()), path);
  let name = path;
  for (let number = 2; drafts.get(name)?.isAsOpened === false; number += 1) {
    name = path.replace(/\.lurgrt$/i, ` (${String(number)})$&`);
  }
  await chooseRenderer(name, { keepsScene: true, graph });
  if (name !== path) remarks.set(name, `This is the file as it was dropped. Your edits are in the renderer "${path}".`);
}

async function open(files: ReadonlyMap<string, Blob>): Promise<void> {
  const paths = ludus.sceneFiles(files.keys());
  const packaged = [...files].find(([path]) => /\.lurgrt$/i.test(path));
  if (paths[0] === undefined && !packaged) {
    throw new Error(
      "there is no scene or graph among those files\n  help: give a .pbrt, .gltf, .glb, .obj, .ply, .world.json or .lurgrt",
    );
  }
  // Of a scene's own meshes, none is worth a place in the list.
  for (const path of paths.filter((it, index) => index === 0 || !/\.ply(\.gz)?$/i.test(it)))
    scenes.add(path, { files, path });
  if (paths[0] !== undefined) await chooseScene(paths[0]);
  if (packaged) await openGraph(...packaged);
}

async function chooseSamples(value: string): Promise<void> {
  await viewer.show({ samples: Number(value) });
}

function giveExposure(stops: number | undefined): void {
  viewer.exposure = stops;
  givenStops = stops;
}

function giveToneMap(name: string | null): void {
  viewer.toneMap = ludus.TONE_MAPS.find((it) => it === name);
  toneMap.value = viewer.toneMap ?? "";
}

async function chooseDenoising(): Promise<void> {
  await viewer.show({ denoise: denoise.checked }).finally(() => (denoise.checked = viewer.view.denoise));
}

function applyResolution(): void {
  viewer.pixelRatio = (devicePixelRatio * parseInt(resolution.value)) / 100;
}

/** A link can name only scenes of this site. */
async function followLink(link: URLSearchParams): Promise<void> {
  const [scene, renderer] = [link.get("scene"), link.get("renderer")];
  if (scene && !scene.startsWith("builtin:") && new URL(scene, location.href).origin !== location.origin) {
    throw new Error(`the link names a scene on another site: ${scene}\n  help: download it, and drop it here`);
  }
  const [count, stops, percent] = [link.get("samples"), link.get("exposure"), `${link.get("resolution") ?? ""}%`];
  if (RESOLUTIONS.includes(percent)) {
    resolution.value = percent;
    applyResolution();
  }
  if (count) await chooseSamples(count).then(() => (samples.value = String(viewer.view.samples)));
  denoise.checked = link.has("denoise");
  await chooseDenoising();
  if (scene && scene !== chosen.scene) await chooseScene(scene);
  if (renderer && renderer !== chosen.renderer) await chooseRenderer(renderer, { keepsScene: Boolean(scene) });
  if (stops) giveExposure(Number(stops));
  giveToneMap(link.get("tone-map"));
}

function listen(): void {
  offer(resolution, RESOLUTIONS, "100%");
  [resolution.oninput, exposure.oninput] = [applyResolution, () => giveExposure(exposure.valueAsNumber)];
  toneMap.oninput = () => giveToneMap(toneMap.value);
  resolution.onchange = exposure.onchange = toneMap.onchange = writeLink;
  const onChange = (element: HTMLInputElement | HTMLSelectElement, action: (value: string) => Promise<void>): void =>
    element.addEventListener("change", () => attempt(action.bind(null, element.value)));
  onChange(sceneList, chooseScene);
  onChange(rendererList, chooseRenderer);
  onChange(samples, chooseSamples);
  onChange(denoise, chooseDenoising);
  for (const input of [find("#files", HTMLInputElement), find("#folder", HTMLInputElement)]) {
    input.onchange = () => {
      const files = new Map([...(input.files ?? [])].map((it) => [it.webkitRelativePath || it.name, it]));
      input.value = "";
      attempt(() => open(files));
    };
  }
  for (const format of ["png", "exr"] as const) {
    find(`#save-${format}`, HTMLButtonElement).onclick = () =>
      attempt(async () => save(await viewer.image(format), `ludus.${format}`));
  }
  find("#save-graph", HTMLButtonElement).onclick = () => attempt(saveGraph.bind(null, chosen.renderer));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    const files = ludus.droppedFiles(event.dataTransfer);
    attempt(async () => open(await files));
  });
  addEventListener("beforeunload", (event) => {
    if ([...drafts.values()].some((it) => !it.isSaved)) event.preventDefault();
  });
  addEventListener("hashchange", () => attempt(followLink.bind(null, new URLSearchParams(location.hash.slice(1)))));
  viewer.addEventListener("frame", showStatus);
  viewer.addEventListener("error", (event) => {
    statusLine.textContent = "Stopped";
    report((event as ErrorEvent).error);
  });
}

for (const name of ludus.builtInScenes()) scenes.add(name);
find("#missing", HTMLElement).hidden = viewer.hasWebGpu;
listen();
attempt(followLink.bind(null, new URLSearchParams(location.hash.slice(1))));
