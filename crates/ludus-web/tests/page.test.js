import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertLeads, corners, triangle, write } from "./fixtures.js";
import { difference, folder, ludus, pixel, site, visit } from "./visitor.js";

const json = Buffer.from(JSON.stringify(triangle([0, 0, 1, 1])).padEnd(1024));
const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
const glb = write(
  "blue.glb",
  Buffer.concat([words(0x46546c67, 2, 1088, 1024, 0x4e4f534a), json, words(36, 0x004e4942), corners]),
);
write("green/model.gltf", JSON.stringify(triangle([0, 1, 0, 1], { uri: "data/my%20%23corners.bin" })));
write("green/data/my #corners.bin", corners);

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

test("the path tracer is denoised as the command does it, with weights that are fetched only then", async (t) => {
  const user = await (await visit(t, "#resolution=25&samples=4")).wait();
  await user.choose("Renderer", "Path tracer");
  assert.ok(!user.requests.some((it) => it.includes("denoiser")));
  await user.page.getByRole("checkbox", { name: "Denoise" }).check();
  await user.page.waitForURL(/denoise=1/);
  await (await user.wait()).screenshot("denoised");
  await user.save("Save PNG", "page.png");
  const size = await user.page.locator("canvas").evaluate((it) => `${it.width}x${it.height}`);
  ludus(`render builtin:cornell-box --size ${size} --spp 4 --device cpu --denoise -o native.png`);
  assert.ok(ludus("compare page.png native.png").compare.rmse < 0.004);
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

test("a point light shines through a glass bulb, as it does natively", async (t) => {
  const bulb = write(
    "bulb.pbrt",
    `LookAt 0 0 4 0 0 0 0 1 0 Camera "perspective" "float fov" 40 WorldBegin
    Shape "disk" "float radius" 9
    Translate 0 2 2 LightSource "point" "rgb I" [9 9 9]
    Material "dielectric" Shape "sphere" "float radius" 0.2`,
  );
  const user = await (await visit(t, "#resolution=25&samples=4")).wait();
  await (await user.drop(bulb)).choose("Renderer", "Path tracer");
  await user.save("Save EXR", "page.exr");
  const size = await user.page.locator("canvas").evaluate((it) => `${it.width}x${it.height}`);
  ludus(`render bulb.pbrt --size ${size} --spp 4 --device cpu -o native.exr`);
  const { mean_ratio } = ludus("compare page.exr native.exr").compare;
  assert.ok(Math.abs(mean_ratio - 1) < 0.02, String(mean_ratio));
  assert.ok(pixel(await user.picture(), 32, 32)[1] > 50);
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

  // AgX takes a pure green part of the way to white.
  await user.choose("Tone map", "AgX");
  assert.ok(pixel(await user.picture(), 32, 32)[0] > green[0] + 20);
  await user.choose("Tone map", "Default");

  await user.field("Exposure").fill("-13");
  await user.wait();
  assert.ok(pixel(await user.picture(), 32, 32)[1] < green[1] - 30);
  assert.doesNotMatch(await notes.textContent(), /mostly white/);
  await user.choose("Scene", "builtin:cornell-box");
  assert.equal(await user.field("Exposure").inputValue(), "0");
});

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
