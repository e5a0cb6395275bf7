import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, ludus, visit } from "./visitor.js";

writeFileSync(join(folder, "bare.html"), '<canvas width="96" height="72"></canvas>');

/** Runs in the page, which enlarges a picture that a graph draws smaller. This takes it back to `size`. */
async function draw({ name, samples, size }) {
  const { describeGraph, template, Viewer } = await import("./ludus.js");
  const options = { renderer: template(name), scene: describeGraph(template(name)).exampleScene ?? undefined };
  const viewer = await Viewer.create(document.querySelector("canvas"), { ...options, samples });
  await viewer.finished();
  const context = new OffscreenCanvas(...size).getContext("2d");
  context.imageSmoothingEnabled = false;
  context.drawImage(await createImageBitmap(await viewer.image()), 0, 0, ...size);
  const png = await context.canvas.convertToBlob();
  return { bytes: [...new Uint8Array(await png.arrayBuffer())], notes: viewer.status.notes };
}

for (const { name } of ludus("render-graph templates").templates) {
  test(`${name} draws as it does natively`, async (t) => {
    // Only the command jitters raster passes, and only the page counts the chains' burn-in among its samples.
    const flags = name === "visibility-secondary-rays" ? " --filter center" : "";
    const samples = name === "rao-blackwell-mh" ? 128 + 8 : 8;
    ludus(`render --template ${name} --size 96x72 --spp 8 -o native.png${flags}`);
    const size = [16, 20].map((at) => readFileSync(join(folder, "native.png")).readUInt32BE(at));
    const user = await visit(t, "bare.html");
    const { bytes, notes } = await user.page.evaluate(draw, { name, samples, size });
    await user.screenshot(name);
    assert.ok(!notes.some((it) => it.startsWith("error")), String(notes));
    writeFileSync(join(folder, "page.png"), Buffer.from(bytes));
    const { mean_ratio } = ludus("compare page.png native.png").compare;
    t.diagnostic(`mean ratio ${mean_ratio}`);
    // These are tone-mapped pictures of only 8 samples, and the two front ends do not jitter alike.
    assert.ok(Math.abs(mean_ratio - 1) < 0.05);
  });
}
