import assert from "node:assert/strict";
import { test } from "node:test";
import { assertLeads } from "./fixtures.js";
import { pixel, visit } from "./visitor.js";

test("raster and the path tracer each draw the Cornell box with its red and its green wall", async (t) => {
  const user = await (await visit(t, "")).wait();
  const pictures = [await user.picture()];
  await user.choose("Resolution", "25%");
  await user.page.getByRole("combobox", { name: "Renderer" }).selectOption("Path tracer");
  await user.type("Samples", "16");
  assert.equal(await user.error(), "");
  for (const picture of [...pictures, await user.picture()]) {
    assertLeads(pixel(picture, 21, 24), 0);
    assertLeads(pixel(picture, 42, 24), 1);
  }
});
