/** Times four jobs through the viewer, for `cargo xtask bench wide`. The page itself never loads this. */

async function timed<T>(work: () => Promise<T>): Promise<[seconds: number, result: T]> {
  const start = performance.now();
  const result = await work();
  return [(performance.now() - start) / 1000, result];
}

/** Resolves to the seconds of each job. */
export async function timeJobs(
  scene: string,
  side: number,
  samples: number,
  needsHardware: boolean,
): Promise<Record<string, number>> {
  const { gpu } = navigator as { gpu?: { requestAdapter(): Promise<{ info: { isFallbackAdapter: boolean } } | null> } };
  if (needsHardware && (await gpu?.requestAdapter())?.info.isFallbackAdapter) {
    throw new Error("the browser has only a software adapter, and the command has a GPU");
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
  document.body.append(canvas);

  const [first, viewer] = await timed(async () => {
    // A visitor waits for the module too.
    const { Viewer } = await import("./ludus.js");
    const created = await Viewer.create(canvas, { scene, renderer: "path", samples: 1, pixelRatio: 1 });
    await created.finished();
    return created;
  });
  const [warm] = await timed(() => viewer.show({ samples: 1 + samples }).then(() => viewer.finished()));
  const [read] = await timed(() => viewer.image("pfm"));
  // A viewer cannot change its scene, so its edit is a move of the camera.
  const [edit] = await timed(async () => {
    await viewer.show({ samples: 1 });
    viewer.orbit(0.1, 0);
    await viewer.finished();
  });
  return { first, warm, read, edit };
}
