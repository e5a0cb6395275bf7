// The site on the loopback address, and Chromium on its software adapter.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";
import sirv from "sirv";

export const site = process.env.LUDUS_SITE;
export const folder = mkdtempSync(join(tmpdir(), "ludus-"));

const [serveSite, serveFolder] = [site, folder].map((it) => sirv(it, { dev: true }));
const server = createServer((request, response) => serveSite(request, response, () => serveFolder(request, response)));
await once(server.listen(0, "127.0.0.1"), "listening");
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"],
});
after(async () => {
  await browser.close();
  server.close();
  rmSync(folder, { recursive: true });
});

export function ludus(line) {
  const options = { cwd: folder, stdio: ["ignore", "pipe", "pipe"] };
  return JSON.parse(execFileSync(process.env.LUDUS_COMMAND, ["--json", ...line.split(" ")], options));
}

/** Opens a page, which must end the test with no uncaught error. */
export async function visit(test, path, { hasWebGpu = true, width = 1000, height = 560 } = {}) {
  const page = await browser.newPage({ viewport: { width, height } });
  const [faults, requests] = [[], []];
  page.setDefaultTimeout(240_000);
  page.on("pageerror", (error) => faults.push(error.message));
  const crash = new Promise((_, reject) => page.once("pageerror", reject));
  crash.catch(() => undefined);
  page.on("console", (line) => line.text().includes("panicked") && faults.push(line.text()));
  page.on("request", (request) => requests.push(new URL(request.url()).pathname));
  test.after(() => page.close().then(() => assert.deepEqual(faults, [])));
  if (!hasWebGpu) await page.addInitScript(() => delete Navigator.prototype.gpu);
  await page.goto(`http://127.0.0.1:${server.address().port}/${path}`);
  const user = {
    page,
    requests,
    status: () => page.locator("#status").textContent(),
    field: (label) => page.getByLabel(label),
    error: () => page.getByRole("alert", { includeHidden: true }).evaluate((it) => (it.hidden ? "" : it.textContent)),
    until: (condition) => Promise.race([page.waitForFunction(condition), crash]),
    /** Waits until the picture is finished, or there is an error. */
    async wait() {
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
      await user.until(() => {
        const status = document.querySelector("#status").textContent;
        return status.endsWith("done") || (status !== "Working…" && !document.querySelector("#error").hidden);
      });
      return user;
    },
    async choose(label, option) {
      await page.getByRole("combobox", { name: label }).selectOption(option);
      return user.wait();
    },
    async type(label, text) {
      await user.field(label).fill(text);
      await user.field(label).press(label === "Source" ? "Control+Enter" : "Enter");
      return user.wait();
    },
    async click(button) {
      await page.getByRole("button", { name: button }).click();
      return user.wait();
    },
    /** Resolves to whether the page asked first, in which case the user stays. */
    async reload() {
      let hasAsked = false;
      const stay = (dialog) => ((hasAsked = true), dialog.dismiss());
      page.once("dialog", stay);
      const loaded = page.waitForEvent("load");
      const asked = page.waitForEvent("dialog");
      for (const it of [loaded, asked]) it.catch(() => undefined);
      await page.evaluate(() => void setTimeout(() => location.reload()));
      await Promise.race([loaded, asked]);
      page.off("dialog", stay);
      await user.wait();
      return hasAsked;
    },
    async drop(...files) {
      const [system, data] = [await page.context().newCDPSession(page), { items: [], files, dragOperationsMask: 1 }];
      for (const type of ["dragEnter", "dragOver", "drop"]) {
        await system.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
      }
      return user.wait();
    },
    async save(button, name) {
      const [download] = await Promise.all([page.waitForEvent("download"), page.getByText(button).click()]);
      await download.saveAs(join(folder, name));
    },
    /** The canvas as the screen shows it, without what lies over it, as RGBA bytes. */
    async picture() {
      const png = await page.locator("canvas").screenshot({ style: "#error { visibility: hidden }" });
      const decode = async (text) => {
        const bitmap = await createImageBitmap(await (await fetch(`data:image/png;base64,${text}`)).blob());
        const context = new OffscreenCanvas(64, 64).getContext("2d");
        context.drawImage(bitmap, 0, 0, 64, 64);
        return [...context.getImageData(0, 0, 64, 64).data];
      };
      return page.evaluate(decode, png.toString("base64"));
    },
    async screenshot(name) {
      if (process.env.LUDUS_SCREENSHOTS)
        await page.screenshot({ path: `${process.env.LUDUS_SCREENSHOTS}/${name}.png` });
    },
  };
  return user;
}

/** The mean, in steps of a byte. */
export const difference = (a, b) => a.reduce((sum, value, index) => sum + Math.abs(value - b[index]), 0) / a.length;

export const pixel = (picture, x, y) => picture.slice(4 * (64 * y + x), 4 * (64 * y + x) + 3);
