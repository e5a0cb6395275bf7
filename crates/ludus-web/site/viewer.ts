/** A scene on a canvas. */

import { steer } from "./controls.js";
import * as core from "./core.js";
import type { Graph } from "./graph.js";
import { loadDenoiser, loadModel, loadScene, type SceneSource } from "./sources.js";

export type Renderer = "raster" | "path" | Graph;

export const TONE_MAPS = ["pbr-neutral", "agx", "aces", "linear"] as const;
export type ToneMap = (typeof TONE_MAPS)[number];

/** What a viewer shows. */
export interface View {
  readonly scene: SceneSource;
  readonly renderer: Renderer;
  /** Where the path tracer and graphs stop. */
  readonly samples: number;
  /** Whether the path tracer's picture is shown denoised. A graph has a Denoise node for that. */
  readonly denoise: boolean;
}

export interface ViewerOptions extends Partial<View> {
  /** With `false`, WebGL 2 is used even where there is WebGPU. */
  readonly webGpu?: boolean;
  /** With `false`, pointers and keys do not move the camera. */
  readonly controls?: boolean;
  /** Pixels of the picture for each CSS pixel of the canvas. The screen's own, by default. */
  readonly pixelRatio?: number;
}

export interface Status {
  readonly samples: number;
  readonly isDone: boolean;
  /** What was dropped or approximated, and why any pixels failed. */
  readonly notes: readonly string[];
}

/** Its message has the place and the repair, as the command line prints them. */
export interface LudusError extends Error {
  readonly name: "LudusError";
  readonly code: string;
  readonly location: { readonly source: string; readonly line: number | null; readonly column: number | null } | null;
}

interface Shown {
  readonly view: View;
  readonly scene: core.Scene;
  readonly picture: core.Picture;
}

const nextTask = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 4));

function requireNumber(name: string, value: number, least: number, most: number): number {
  if (typeof value === "number" && value >= least && value <= most) return value;
  throw new RangeError(`${name} is ${String(value)}, and must be a number from ${String(least)} to ${String(most)}`);
}

/** Sends `"frame"` after each frame, and an `ErrorEvent` named `"error"` when drawing stops. */
export class Viewer extends EventTarget {
  readonly #canvas: HTMLCanvasElement;
  readonly #screen: core.Screen;
  readonly #model = new core.Files();
  readonly #life = new AbortController();
  #shown!: Shown;
  #status: Status = { samples: 0, isDone: false, notes: [] };
  #changes: Promise<unknown> = Promise.resolve();
  #hasModel = false;
  #exposure: number | undefined;
  #toneMap: ToneMap | undefined;
  #pixelRatio = devicePixelRatio;
  #isStale = false;
  #request: number | undefined;
  #failure: Error | undefined;
  #paths = 1 << 15;
  #lastFrameTime = -Infinity;

  private constructor(canvas: HTMLCanvasElement, screen: core.Screen) {
    super();
    this.#canvas = canvas;
    this.#screen = screen;
  }

  /** Resolves once it has drawn: by default, `builtin:cornell-box` in raster. The canvas's CSS sets its size. */
  static async create(canvas: HTMLCanvasElement, options: ViewerOptions = {}): Promise<Viewer> {
    const { scene = "builtin:cornell-box", renderer = "raster", samples = 1024, denoise = false } = options;
    // Otherwise a canvas with no size in CSS would follow its picture, which follows the canvas.
    const [width, height] = [String(canvas.width), String(canvas.height)];
    Object.assign(canvas.style, { contain: "size", containIntrinsicSize: `${width}px ${height}px` });
    if (getComputedStyle(canvas).aspectRatio.startsWith("auto")) canvas.style.aspectRatio = `${width} / ${height}`;
    const viewer = new Viewer(canvas, await core.Screen.open(canvas, options.webGpu ?? true));
    viewer.#pixelRatio = requireNumber("pixelRatio", options.pixelRatio ?? devicePixelRatio, 0.01, 8);
    await viewer.#replace({ scene, renderer, samples, denoise }, undefined);
    const observer = new ResizeObserver(() => viewer.#invalidate());
    observer.observe(canvas);
    viewer.#life.signal.addEventListener("abort", () => observer.disconnect());
    if (options.controls ?? true) steer(canvas, viewer, viewer.#life.signal);
    return viewer;
  }

  /** Without it, only raster and raster graphs draw. */
  get hasWebGpu(): boolean {
    return this.#screen.hasWebGpu();
  }

  get view(): View {
    return this.#shown.view;
  }

  get status(): Status {
    return this.#status;
  }

  /**
   * In stops, for raster and the path tracer; a graph has its own. Until it is set, and after it is set to `undefined`,
   * it is 0, or what a picture needs that would be mostly white or mostly black.
   */
  get exposure(): number {
    return this.#exposure ?? this.#shown.picture.exposure();
  }

  set exposure(stops: number | undefined) {
    this.#exposure = stops === undefined ? undefined : requireNumber("exposure", stops, -100, 100);
    this.#invalidate();
  }

  /** The curve that fits light to the screen. With `undefined`, it is the World's, a graph's own, or else PBR Neutral. */
  get toneMap(): ToneMap | undefined {
    return this.#toneMap;
  }

  set toneMap(name: ToneMap | undefined) {
    if (name !== undefined && !TONE_MAPS.includes(name)) {
      throw new RangeError(`toneMap is ${String(name)}, and must be one of ${TONE_MAPS.join(", ")}`);
    }
    this.#toneMap = name;
    this.#invalidate();
  }

  get pixelRatio(): number {
    return this.#pixelRatio;
  }

  set pixelRatio(ratio: number) {
    this.#pixelRatio = requireNumber("pixelRatio", ratio, 0.01, 8);
    this.#invalidate();
  }

  /**
   * Changes any part of the view, after the changes before it. If it rejects, the view and the picture stay.
   * A change of `samples` or `denoise` alone keeps the samples so far, even if there are more of them.
   */
  show(change: Partial<View>): Promise<void> {
    const apply = async (): Promise<void> => {
      const { denoise = this.view.denoise } = change;
      const { scene = this.view.scene, renderer = this.view.renderer, samples = this.view.samples } = change;
      // A script may have changed a graph in place, so one that is given is always compiled again.
      const keepsRenderer = typeof change.renderer !== "object" && renderer === this.view.renderer;
      if (change.scene === undefined && keepsRenderer) {
        this.#check(samples);
        await this.#setDenoising(denoise);
        return this.#stopAt(samples);
      }
      const kept = change.scene === undefined ? this.#shown.scene : undefined;
      return this.#replace({ scene, renderer, samples, denoise }, kept);
    };
    const done = this.#changes.then(apply);
    this.#changes = done.catch(() => undefined);
    return done;
  }

  /** Circles the scene, as a drag to the right and downwards does. */
  orbit(rightRadians: number, downRadians: number): void {
    this.#shown.scene.orbit(
      requireNumber("the angle", rightRadians, -1e6, 1e6),
      requireNumber("the angle", downRadians, -1e6, 1e6),
    );
    this.#invalidate();
  }

  /** Moves the camera sideways, in units of its distance from what it circles. */
  pan(right: number, up: number): void {
    this.#shown.scene.pan(requireNumber("the step", right, -1e6, 1e6), requireNumber("the step", up, -1e6, 1e6));
    this.#invalidate();
  }

  /** Multiplies that distance. */
  zoom(factor: number): void {
    this.#shown.scene.zoom(requireNumber("the factor", factor, 1e-6, 1e6));
    this.#invalidate();
  }

  resetCamera(): void {
    this.#shown.scene.resetCamera();
    this.#invalidate();
  }

  /** Resolves when the picture has all of its samples, and rejects if drawing stops. A hidden page does not draw. */
  async finished(): Promise<void> {
    await this.#changes;
    while (this.#request !== undefined) await new Promise(requestAnimationFrame);
    if (this.#failure) throw this.#failure;
  }

  /** The picture so far: as it is shown, or as the path tracer's raw linear radiance. */
  async image(format: "png" | "exr" | "pfm" = "png"): Promise<Blob> {
    if (format === "png") {
      // A canvas can be read only in the task that drew it.
      this.#shown.picture.show(this.#screen);
      return new Promise((resolve, reject) =>
        this.#canvas.toBlob((it) => (it ? resolve(it) : reject(new Error("the canvas cannot be read")))),
      );
    }
    const radiance = this.#shown.picture.readRadiance();
    while (!radiance.isReady()) await nextTask();
    return new Blob([radiance.encode(format) as Uint8Array<ArrayBuffer>]);
  }

  /** Stops for good, and frees its memory. */
  async dispose(): Promise<void> {
    if (this.#life.signal.aborted) return;
    this.#life.abort();
    await this.#changes;
    for (const it of [this.#shown.picture, this.#shown.scene, this.#model, this.#screen]) it.free();
  }

  #check(samples: number): void {
    this.#life.signal.throwIfAborted();
    requireNumber("samples", samples, 1, 2 ** 24);
  }

  #stopAt(samples: number): void {
    this.#check(samples);
    this.#shown.picture.setSamples(samples);
    this.#shown = { ...this.#shown, view: { ...this.view, samples } };
    if (samples <= this.#status.samples) return;
    this.#status = { ...this.#status, isDone: false };
    this.#invalidate();
  }

  async #setDenoising(denoise: boolean): Promise<void> {
    if (denoise === this.view.denoise) return;
    if (denoise && this.view.renderer === "path") await loadDenoiser();
    this.#shown.picture.setDenoising(denoise);
    this.#shown = { ...this.#shown, view: { ...this.view, denoise } };
    this.#invalidate();
  }

  async #replace(view: View, kept: core.Scene | undefined): Promise<void> {
    this.#check(view.samples);
    if (!this.#hasModel && typeof view.renderer !== "string" && core.needsModel(view.renderer)) {
      await loadModel(this.#model);
      this.#hasModel = true;
    }
    const isGraph = typeof view.renderer !== "string";
    if (isGraph ? core.needsDenoiser(view.renderer) : view.denoise && view.renderer === "path") await loadDenoiser();
    const scene = kept ?? (await loadScene(view.scene));
    const trial = new core.Trial(this.#screen);
    let picture: core.Picture | undefined;
    try {
      let verdict: Promise<void>;
      try {
        picture = new core.Picture(this.#screen, scene, view.renderer, view.samples, this.#model);
        picture.setDenoising(view.denoise);
        this.#draw(picture, scene);
      } finally {
        verdict = trial.end();
        verdict.catch(() => undefined);
      }
      await verdict;
    } catch (error) {
      picture?.free();
      if (!kept) scene.free();
      throw error;
    }
    const last = this.#shown as Shown | undefined;
    last?.picture.free();
    if (!kept) last?.scene.free();
    this.#shown = { view, scene, picture };
    this.#status = { samples: 0, isDone: false, notes: [] };
    this.#invalidate();
  }

  #draw(picture: core.Picture, scene: core.Scene): Status {
    const size = Uint32Array.from([this.#canvas.clientWidth, this.#canvas.clientHeight], (side) =>
      Math.max(1, Math.round(side * this.#pixelRatio)),
    );
    picture.setToneMap(this.#toneMap);
    return picture.draw(this.#screen, scene, size, this.#exposure, this.#paths) as Status;
  }

  #invalidate(): void {
    this.#isStale = true;
    this.#failure = undefined;
    this.#request ??= requestAnimationFrame((time) => this.#tick(time));
  }

  #tick(time: number): void {
    this.#request = undefined;
    if (this.#life.signal.aborted) return;
    try {
      if (!this.#screen.isBusy()) {
        if (!this.#isStale && this.#status.isDone) return;
        this.#pace(time);
        this.#isStale = false;
        this.#status = this.#draw(this.#shown.picture, this.#shown.scene);
        this.#shown.picture.show(this.#screen);
        this.dispatchEvent(new Event("frame"));
      }
      this.#request ??= requestAnimationFrame((next) => this.#tick(next));
    } catch (error) {
      this.#failure = error as Error;
      this.dispatchEvent(new ErrorEvent("error", { error, message: this.#failure.message }));
    }
  }

  /** A page cannot tell how fast its GPU is, so the path tracer's frames grow until they take about 50 ms. */
  #pace(time: number): void {
    const milliseconds = time - this.#lastFrameTime;
    this.#lastFrameTime = time;
    if (this.view.renderer !== "path" || this.#status.isDone || (this.#status.samples === 0 && milliseconds > 1000))
      return;
    const factor = milliseconds < 40 ? 1.25 : milliseconds > 80 ? 0.7 : 1;
    this.#paths = Math.round(Math.min(Math.max(this.#paths * factor, 1 << 15), 1 << 24));
  }
}
