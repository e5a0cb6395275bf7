import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { difference, folder, ludus, pixel, site, visit } from "./visitor.js";

function write(name, contents) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

const corners = Buffer.from(new Float32Array([-1, -1, 0, 1, -1, 0, 0, 1, 0]).buffer);
const triangle = (baseColorFactor, buffer) => ({
  asset: { version: "2.0" },
  nodes: [{ mesh: 0 }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
  materials: [{ pbrMetallicRoughness: { baseColorFactor, metallicFactor: 0 }, doubleSided: true }],
  accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
  bufferViews: [{ buffer: 0, byteLength: 36 }],
  buffers: [{ byteLength: 36, ...buffer }],
});
const json = Buffer.from(JSON.stringify(triangle([0, 0, 1, 1])).padEnd(1024));
const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
const glb = write(
  "blue.glb",
  Buffer.concat([words(0x46546c67, 2, 1088, 1024, 0x4e4f534a), json, words(36, 0x004e4942), corners]),
);
write("green/model.gltf", JSON.stringify(triangle([0, 1, 0, 1], { uri: "data/my%20%23corners.bin" })));
write("green/data/my #corners.bin", corners);

function assertLeads(colour, channel) {
  assert.ok(
    colour.every((value, index) => index === channel || value + 25 < colour[channel]),
    String(colour),
  );
}

async function assertCornellBox(user) {
  const picture = await user.picture();
  assertLeads(pixel(picture, 21, 24), 0);
  assertLeads(pixel(picture, 42, 24), 1);
}

test("the download is under 5 MB, and the model is no part of it", async (t) => {
  const user = await (await visit(t, "")).wait();
  const files = readdirSync(site).filter((name) => name === "index.html" || user.requests.includes(`/${name}`));
  const bytes = files.reduce((sum, name) => sum + gzipSync(readFileSync(join(site, name))).length, 0);
  t.diagnostic(`${bytes} bytes with gzip`);
  assert.ok(files.includes("engine_bg.wasm") && bytes < 5e6 && !user.requests.some((it) => it.includes("model")));
  await user.screenshot("raster");
  await assertCornellBox(user);
});

test("the path tracer gives the native image, and starts over when the camera moves", async (t) => {
  const user = await (await visit(t, "")).wait();
  await user.choose("Resolution", "25%");
  await user.page.getByRole("combobox", { name: "Renderer" }).selectOption("Path tracer");
  await user.type("Samples", "32");
  await user.screenshot("path-tracer");
  await user.save("Save EXR", "page.exr");
  await user.save("Save PNG", "page.png");
  const size = await user.page.locator("canvas").evaluate((it) => `${it.width}x${it.height}`);
  for (const ending of ["exr", "png"]) {
    ludus(`render builtin:cornell-box --size ${size} --spp 32 --device cpu -o native.${ending}`);
    const { mean_ratio, rmse } = ludus(`compare page.${ending} native.${ending}`).compare;
    t.diagnostic(`${ending}: mean ratio ${mean_ratio}, RMSE ${rmse}`);
    assert.ok(Math.abs(mean_ratio - 1) < 0.01 && rmse < 0.01);
  }
  await user.type("Samples", "4");
  await (await user.choose("Renderer", "Raster")).choose("Renderer", "Path tracer");
  const before = await user.picture();
  await user.page.mouse.move(400, 300);
  await user.page.mouse.down();
  await user.page.mouse.move(470, 320);
  await user.page.mouse.up();
  assert.ok(difference(await (await user.wait()).picture(), before) > 5);
  await user.page.keyboard.press("Home");
  assert.equal(difference(await (await user.wait()).picture(), before), 0);
});

test("a dropped file or folder draws, and a bad one keeps the picture", async (t) => {
  const user = await (await visit(t, "")).wait();
  assertLeads(pixel(await (await user.drop(glb)).picture(), 32, 34), 2);
  await user.screenshot("dropped");
  const green = await (await user.drop(join(folder, "green"))).picture();
  assertLeads(pixel(green, 32, 34), 1);
  await user.drop(write("<img src=x>.pbrt", "WorldBegin\n  Scales 1 1 1"));
  assert.match(await user.error(), /<img src=x>\.pbrt:2:3: .*\n {2}help: /);
  assert.match(await (await user.drop(join(folder, "green/model.gltf"))).error(), /drop the scene's folder/);
  assert.match(await (await user.drop(write("notes.txt", ""))).error(), /no scene or graph/);
  assert.equal(difference(await user.picture(), green), 0);
  await user.field("Open files").setInputFiles(glb);
  assertLeads(pixel(await (await user.wait()).picture(), 32, 34), 2);
  assert.equal(await user.error(), "");
});

test("a shader's edit shows, a broken one keeps the picture, and the graph is saved and loaded", async (t) => {
  const user = await (await visit(t, "#renderer=raster")).wait();
  await user.choose("File", "main_shaders/color.wgsl");
  const [plain, text] = [await user.picture(), await user.field("Source").inputValue()];
  const edited = text.replace("return surface;", "surface.base_color = vec3(0.1, 0.1, 0.9);\n    return surface;");
  const blue = await (await user.type("Source", edited)).picture();
  assert.ok(difference(plain, blue) > 5);
  await user.save("Save graph", "blue.lurgrt");
  await user.type("Source", edited.replace("vec3(0.1", "vec3(oops"));
  const line = edited.split("\n").findIndex((it) => it.includes("vec3(0.1")) + 1;
  assert.match(await user.error(), new RegExp(`color\\.wgsl:${line}:\\d+: .*oops`));
  assert.equal((await user.page.locator("mark").textContent()).trim(), String(line));
  assert.equal(difference(await user.picture(), blue), 0);
  await user.screenshot("broken-shader");
  await (await user.choose("Renderer", "Raster")).choose("Renderer", "raster");
  assert.match(await (await user.choose("File", "main_shaders/color.wgsl")).field("Source").inputValue(), /oops/);

  const other = await (await visit(t, "")).wait();
  assert.equal(difference(await (await other.drop(join(folder, "blue.lurgrt"))).picture(), blue), 0);
  await other.drop(write("cut.lurgrt", readFileSync(join(folder, "blue.lurgrt")).subarray(0, 200)));
  assert.match(await other.error(), /cut\.lurgrt.*cut short/);
  assert.equal(ludus("render --graph blue.lurgrt --size 8x8 --spp 1 -o blue.png").render.spp, 1);
});

test("a template's setting changes the picture, and one out of range is refused", async (t) => {
  const user = await (await visit(t, "")).wait();
  await user.choose("Resolution", "25%");
  await user.page.getByRole("combobox", { name: "Renderer" }).selectOption("path-tracer");
  const before = await (await user.type("Samples", "2")).picture();
  const after = await (await user.type("Events before roulette", "1")).picture();
  assert.ok(difference(before, after) > 0.1);
  await user.screenshot("template");
  assert.match(await (await user.type("Events before roulette", "0")).error(), /ROULETTE_DEPTH/);
  assert.equal(difference(await user.picture(), after), 0);
});

const ROULETTE = "Events before roulette";
const TRACER = "#renderer=path-tracer&samples=2&resolution=25";

test("a setting that is typed and not entered is applied, saved, and outlasts a refusal", async (t) => {
  const user = await (await visit(t, TRACER)).wait();
  const [field, before] = [user.field(ROULETTE), await user.picture()];
  await field.fill("1");
  const after = await (await user.click("Apply")).picture();
  assert.ok(difference(before, after) > 0.1);
  assert.equal(await field.inputValue(), "1");

  await field.fill("0");
  assert.match(await (await user.click("Apply")).error(), /ROULETTE_DEPTH/);
  assert.deepEqual([await field.inputValue(), await field.getAttribute("class")], ["0", "unapplied"]);
  await user.screenshot("refused-setting");

  const text = await user.field("Source").inputValue();
  await user.field("Source").fill(`oops\n${text}`);
  await field.fill("2");
  assert.match(await (await user.click("Apply")).error(), /\.wgsl:1:/);
  await user.type("Source", text);
  assert.deepEqual([await user.error(), await field.inputValue(), await field.getAttribute("class")], ["", "2", ""]);

  await field.fill("1");
  await user.save("Save graph", "short.lurgrt");
  await user.drop(join(folder, "short.lurgrt"));
  assert.equal(await field.inputValue(), "1");
  assert.equal(difference(await user.picture(), after), 0);
});

test("what is typed while the page works stays, and changes in quick succession all count", async (t) => {
  const user = await (await visit(t, TRACER)).wait();
  const fields = user.page.locator("#settings input[type=number]");
  // In one task, so that the page has applied none of them when the next is made.
  const typed = await fields.evaluateAll(([first, second]) => {
    const type = (field, value) => Object.assign(field, { value }).dispatchEvent(new Event("input"));
    for (const field of [first, second]) {
      type(field, field.max);
      field.dispatchEvent(new Event("change", { bubbles: true }));
    }
    type(document.querySelector("#samples"), "7");
    return [first.max, second.max];
  });
  await user.wait();
  assert.deepEqual([await fields.nth(0).inputValue(), await fields.nth(1).inputValue()], typed);
  assert.equal(await user.page.locator("#settings .unapplied").count(), 0);
  assert.equal(await user.field("Samples").inputValue(), "7");
});

test("a configuration keeps the options that it drew with, and none that it refused", async (t) => {
  const user = await (await visit(t, "#renderer=compute-ray-tracing&samples=1&resolution=25")).wait();
  await user.choose("Primary traversal", "TriangleLoop");
  assert.notEqual(await (await user.choose("Shade traversal", "NativeQuery")).error(), "");
  await (await user.choose("Configuration", "ComputeBvh")).choose("Configuration", "Default");
  const options = ["Primary", "Shade"].map((it) => user.field(`${it} traversal`).inputValue());
  assert.deepEqual([await user.error(), ...(await Promise.all(options))], ["", "TriangleLoop", "ComputeBvh"]);
  assert.equal(await user.page.locator(".unapplied").count(), 0);
});

test("a scene that would be white gets an exposure, until the user gives one", async (t) => {
  const sun = { type: "directional", intensity: 3000 };
  const model = triangle([0, 1, 0, 1], { uri: `data:application/octet-stream;base64,${corners.toString("base64")}` });
  model.nodes.push({ extensions: { KHR_lights_punctual: { light: 0 } } });
  model.extensions = { KHR_lights_punctual: { lights: [sun] } };
  const user = await (await visit(t, "")).wait();
  await user.choose("Resolution", "25%");
  await user.drop(write("sunny.gltf", JSON.stringify(model)));
  await user.screenshot("exposed");
  const [stops, notes] = [Number(await user.field("Exposure").inputValue()), user.page.locator("#notes pre")];
  // The sun gives the triangle a radiance of 3000 / pi, and the exposure brings that to 0.3.
  assert.equal(stops, -11.5);
  assert.match(await notes.textContent(), /mostly white, so its exposure is -11.5 stops/);
  const green = pixel(await user.picture(), 32, 32);
  assertLeads(green, 1);
  assert.ok(green[1] > 100 && green[1] < 200, String(green));

  await user.field("Exposure").fill("-13");
  await user.wait();
  assert.ok(pixel(await user.picture(), 32, 32)[1] < green[1] - 30);
  assert.doesNotMatch(await notes.textContent(), /mostly white/);
  await user.choose("Scene", "builtin:cornell-box");
  assert.equal(await user.field("Exposure").inputValue(), "0");
});

test("a reload keeps the page's settings, and asks before it drops a graph's", async (t) => {
  const user = await (await visit(t, "")).wait();
  await user.choose("Resolution", "25%");
  await user.page.getByRole("combobox", { name: "Renderer" }).selectOption("Path tracer");
  await user.type("Samples", "1");
  await user.field("Exposure").fill("-1.5");
  await (await user.choose("Renderer", "Raster")).choose("Renderer", "Path tracer");
  const before = await user.picture();
  assert.equal(await user.reload(), false);
  assert.equal(difference(await user.picture(), before), 0);

  await user.choose("Renderer", "path-tracer");
  await user.field(ROULETTE).click();
  await user.field(ROULETTE).fill("1");
  assert.equal(await user.reload(), true);
  await user.click("Apply");
  assert.equal(await user.reload(), true);
  assert.equal(await user.field(ROULETTE).inputValue(), "1");
  await user.save("Save graph", "kept.lurgrt");
  assert.equal(await (await user.wait()).reload(), false);

  await (await user.choose("File", "README.md")).field("Source").fill("A package has no place for this.");
  await user.save("Save graph", "kept.lurgrt");
  assert.match(await (await user.wait()).error(), /without your edits of README\.md/);
  assert.equal(await user.reload(), true);
});

test("a package that is dropped again leaves its edits in the list", async (t) => {
  const user = await (await visit(t, TRACER)).wait();
  await (await user.type(ROULETTE, "2")).save("Save graph", "again.lurgrt");
  const dropAgain = async () => {
    await user.drop(join(folder, "again.lurgrt"));
    return user.page.getByRole("combobox", { name: "Renderer" }).inputValue();
  };
  assert.deepEqual([await dropAgain(), await dropAgain()], ["again.lurgrt", "again.lurgrt"]);
  const edited = await (await user.type(ROULETTE, "1")).picture();
  await user.field("Source").fill("// Not yet applied.");
  assert.deepEqual([await dropAgain(), await dropAgain()], ["again (2).lurgrt", "again (2).lurgrt"]);
  assert.equal(await user.field(ROULETTE).inputValue(), "2");
  await user.screenshot("dropped-again");
  await user.choose("Renderer", "again.lurgrt");
  assert.equal(await user.field("Source").inputValue(), "// Not yet applied.");
  assert.equal(difference(await user.picture(), edited), 0);
  assert.match(await (await user.drop(write("again.lurgrt", "broken"))).error(), /no runtime package/);
  assert.equal(await user.field(ROULETTE).inputValue(), "1");
});

test("a broken file never replaces a good one of its name, though it did so on the disk", async (t) => {
  const user = await (await visit(t, "")).wait();
  const model = (colour) => JSON.stringify(triangle(colour, { uri: "corners.bin" }));
  const leads = async (name, channel) => {
    assertLeads(pixel(await (await user.choose("Scene", name)).picture(), 32, 34), channel);
    assert.equal(await user.error(), "");
  };
  write("work/corners.bin", corners);
  write("work/a.gltf", model([1, 0, 0, 1]));
  write("work/b.gltf", model([0, 1, 0, 1]));
  await user.drop(join(folder, "work"));
  await leads("work/b.gltf", 1);
  for (const name of ["a", "b"]) write(`work/${name}.gltf`, "{");
  assert.match(await (await user.drop(join(folder, "work"))).error(), /keeps the earlier "work\/a\.gltf"/);
  await user.screenshot("broken-file");
  await leads("work/a.gltf", 0);
  assert.match(await (await user.choose("Scene", "work/b.gltf")).error(), /keeps the earlier "work\/b\.gltf"/);
  await leads("work/b.gltf", 1);
  write("work/a.gltf", model([0, 0, 1, 1]));
  assertLeads(pixel(await (await user.drop(join(folder, "work"))).picture(), 32, 34), 2);
});

for (const renderer of ["Path tracer", "path-tracer"]) {
  test(`${renderer} keeps its samples when Samples changes, and when nothing does`, async (t) => {
    const link = (samples) => `#${new URLSearchParams({ renderer, samples, resolution: 25 })}`;
    const user = await (await visit(t, link(4))).wait();
    await user.page.evaluate(() => {
      const status = document.querySelector("#status");
      const record = () => window.counts.push(...(status.textContent.match(/\d+(?= samples)/) ?? []).map(Number));
      window.counts = [];
      new MutationObserver(record).observe(status, { childList: true });
    });
    const eight = await (await user.type("Samples", "8")).picture();
    assert.match(await (await user.type("Samples", "2")).status(), / 8 samples · done/);
    assert.match(await (await user.type("Samples", "0")).error(), /samples is 0/);
    if (renderer === "path-tracer") await (await user.click("Apply")).save("Save graph", "same.lurgrt");
    assert.equal(difference(await (await user.wait()).picture(), eight), 0);
    assert.ok(Math.min(...(await user.page.evaluate(() => window.counts))) >= 4);
    const unbroken = await (await visit(t, link(8))).wait();
    assert.equal(difference(await unbroken.picture(), eight), 0);
  });
}

test("without WebGPU, raster draws the same picture, and the page says what is missing", async (t) => {
  const usual = await (await visit(t, "")).wait();
  const user = await (await visit(t, "", { hasWebGpu: false })).wait();
  assert.ok(await user.page.getByText("This page has no WebGPU").isVisible());
  await user.screenshot("webgl");
  await assertCornellBox(user);
  await user.page.locator("#missing").evaluate((it) => it.remove());
  const picture = await (await user.wait()).picture();
  const apart = difference(picture, await usual.picture());
  t.diagnostic(`${apart} steps of a byte from WebGPU`);
  assert.ok(apart < 0.2);
  assert.match(await (await user.choose("Renderer", "Path tracer")).error(), /needs WebGPU/);
  assert.equal(difference(await user.picture(), picture), 0);
  assertLeads(pixel(await (await user.drop(glb)).picture(), 32, 34), 2);
  assertLeads(pixel(await (await user.choose("Renderer", "forward-lit")).picture(), 32, 34), 2);
  assert.equal(await user.error(), "");
});

test("the manual's page embeds the viewer, which fetches a scene's files", async (t) => {
  const manual = readFileSync(new URL("../../../docs/browser.md", import.meta.url), "utf8");
  const example = /```html\n(.*?)```/s.exec(manual)[1].replace("models/lamp.gltf", "served/model.gltf");
  write("served/model.gltf", JSON.stringify(triangle([0, 1, 0, 1], { uri: "data/my%20corners.bin" })));
  write("served/data/my corners.bin", corners);
  write("embed.html", example.replace("</script>", "window.viewer = viewer;</script>"));
  const user = await visit(t, "embed.html");
  await user.until(() => window.viewer);
  const green = await user.picture();
  assertLeads(pixel(green, 32, 34), 1);
  assert.deepEqual(await user.page.locator("canvas").evaluate((it) => [it.width, it.clientHeight]), [320, 240]);
  const faults = await user.page.evaluate(async () => {
    const changes = [{ scene: "absent.glb" }, { renderer: "paths" }, { renderer: {} }, { samples: 0 }];
    return Promise.all(changes.map((it) => window.viewer.show(it).catch((error) => error.code ?? error.name)));
  });
  assert.deepEqual(faults, ["Io", "InvalidSettings", "InvalidSettings", "RangeError"]);
  assert.equal(difference(await user.picture(), green), 0);
  await user.page.evaluate(() => window.viewer.dispose());
});
