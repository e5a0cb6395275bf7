/** Where scenes come from: Ludus itself, a server, or the user's own files. */

import * as core from "./core.js";

/** `builtin:NAME`, a URL, or files by their paths with the path of the one to open. */
export type SceneSource = string | { readonly files: ReadonlyMap<string, Blob>; readonly path: string };

/** A `.pbrt` includes `.ply` files, and a World holds models, so the earlier kind is likelier to be meant. */
const ENDINGS: readonly string[] = [".world.json", ".pbrt", ".glb", ".gltf", ".obj", ".ply", ".material.json"];

/** A browser refuses to read a file that has changed on the disk, so a scene opens again from these copies. */
const copies = new WeakMap<Blob, Blob>();

export function builtInScenes(): string[] {
  return core.builtInScenes();
}

/** Those of the paths that name a scene, the likeliest first. */
export function sceneFiles(paths: Iterable<string>): string[] {
  const kind = (path: string): number =>
    ENDINGS.findIndex((it) => path.toLowerCase().replace(/\.gz$/, "").endsWith(it));
  const depth = (path: string): number => path.split("/").length;
  // macOS keeps a file's attributes beside it, under its name with "._" before.
  const scenes = [...paths].filter((path) => kind(path) >= 0 && !/(^|\/)\._/.test(path));
  return scenes.sort((a, b) => kind(a) - kind(b) || depth(a) - depth(b) || a.localeCompare(b));
}

/** Every file of a drop, and of its folders, by path. Call it while the event is being handled. */
export async function droppedFiles(drop: DataTransfer): Promise<Map<string, Blob>> {
  const files = new Map<string, Blob>();
  const gather = async (entry: FileSystemEntry): Promise<void> => {
    if (entry.isFile) {
      const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
      files.set(entry.fullPath.slice(1), file);
      return;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const next = (): Promise<FileSystemEntry[]> => new Promise((...ends) => reader.readEntries(...ends));
    for (let batch = await next(); batch.length > 0; batch = await next()) await Promise.all(batch.map(gather));
  };
  // What is dragged out of another page, or out of a mail, lies in no folder.
  for (const file of drop.files) if (file.size > 0) files.set(file.name, file);
  const entries = [...drop.items].map((item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  await Promise.all(entries.map(gather));
  return files;
}

async function download(url: URL): Promise<Blob | undefined> {
  const response = await fetch(url).catch((reason: unknown) => {
    throw new Error(`cannot fetch ${url.href}\n  help: its server must be reachable, and allow this page`, {
      cause: reason,
    });
  });
  return response.ok ? response.blob() : undefined;
}

async function read(blob: Blob, path: string): Promise<ArrayBuffer> {
  // A browser that has no room for a copy says so only when the copy is read.
  const copied = await copies
    .get(blob)
    ?.arrayBuffer()
    .catch(() => undefined);
  if (copied) return copied;
  const bytes = await blob.arrayBuffer().catch((reason: unknown) => {
    const help = "if it has changed or moved since it was opened, open or drop it again";
    throw new Error(`cannot read "${path}"\n  help: ${help}`, { cause: reason });
  });
  if (blob instanceof File) copies.set(blob, new Blob([bytes]));
  return bytes;
}

/** The file to open, and how to get it and those that it names. */
function locate(source: SceneSource): [string, (path: string) => Promise<Blob | undefined>] {
  // The parser of URLs resolves "." and "..", and a name's own "#" or "?" must not reach it.
  const within = (base: URL | string, path: string): URL =>
    new URL(`./${path.split("/").map(encodeURIComponent).join("/")}`, base);
  if (typeof source !== "string") {
    const plain = (path: string): string => decodeURIComponent(within("file:///", path).pathname.slice(1));
    return [source.path, (path) => Promise.resolve(source.files.get(path) ?? source.files.get(plain(path)))];
  }
  if (source.startsWith("builtin:")) return [source, () => Promise.resolve(undefined)];
  const url = new URL(source, document.baseURI);
  const name = decodeURIComponent(url.pathname.slice(url.pathname.lastIndexOf("/") + 1));
  return [name, (path) => download(path === name ? url : within(url, path))];
}

/** Tries again whenever more of the files that the importer missed can be had. */
export async function loadScene(source: SceneSource): Promise<core.Scene> {
  const [path, get] = locate(source);
  const [files, asked] = [new core.Files(), new Set<string>()];
  const add = async (paths: string[]): Promise<boolean> => {
    const fresh = [...new Set(paths)].filter((it) => !asked.has(it));
    const found = await Promise.all(
      fresh.map(async (it) => [it, await get(it).then((blob) => blob && read(blob, it))] as const),
    );
    for (const [it, bytes] of found) {
      asked.add(it);
      if (bytes) files.add(it, new Uint8Array(bytes));
    }
    return found.some(([, bytes]) => bytes);
  };
  try {
    if (typeof source !== "string") for (const name of source.files.keys()) files.offer(name);
    // An importer stops at the first mesh that is missing, so thousands of them would take thousands of tries.
    await add(
      [
        path,
        ...(typeof source === "string"
          ? []
          : [...source.files.keys()].filter((it) => /\.(ply|pbrt)(\.gz)?$/i.test(it))),
      ].filter((it) => !it.startsWith("builtin:")),
    );
    for (;;) {
      let scene: core.Scene;
      try {
        scene = new core.Scene(files, path);
      } catch (error) {
        const missing = files.takeMissing();
        if (await add(missing)) continue;
        if (missing.length > 0 && typeof source !== "string") {
          (error as Error).message +=
            "\n  help: a page reads only what it is given, so open or drop the scene's folder";
        }
        throw error;
      }
      if (!(await add(files.takeMissing()))) return scene;
      scene.free();
    }
  } finally {
    files.free();
  }
}

/** Ludus's own Light Transformer, which is as large as all the rest. */
export async function loadModel(files: core.Files): Promise<void> {
  const fetchOne = async (name: string): Promise<void> => {
    const blob = await download(new URL(`model/${name}`, import.meta.url));
    if (blob) files.add(name, new Uint8Array(await blob.arrayBuffer()));
  };
  await Promise.all(["model.json", "encoder.llte", "decoder.lltd"].map(fetchOne));
}

let denoiser: Promise<void> | undefined;

/** Fetches the denoiser's weights, once for all viewers. */
export function loadDenoiser(): Promise<void> {
  const load = async (): Promise<void> => {
    const blob = await download(new URL("model/denoiser.tza", import.meta.url));
    if (!blob) throw new Error('cannot read "model/denoiser.tza"\n  help: serve the whole site');
    core.provideDenoiser(new Uint8Array(await blob.arrayBuffer()));
  };
  denoiser ??= load().catch((error: unknown) => {
    denoiser = undefined;
    throw error;
  });
  return denoiser;
}
