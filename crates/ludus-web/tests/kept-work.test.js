// The page loses none of a user's settings, edits, files or samples.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertLeads, corners, triangle, write } from "./fixtures.js";
import { difference, folder, pixel, visit } from "./visitor.js";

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
