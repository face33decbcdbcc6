// Opens a folder's play.html in Chromium, and writes three.png and three.json there.
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import puppeteer from "puppeteer-core";

const [folder, executablePath] = process.argv.slice(2);
const three = fileURLToPath(new URL("node_modules/three/build", import.meta.url));
const types = { ".js": "text/javascript", ".html": "text/html" };
const server = createServer(async (request, answer) => {
  const path = new URL(request.url, "http://localhost").pathname;
  const file = path.startsWith("/three/") ? join(three, path.slice(7)) : join(folder, path);
  answer.setHeader("Content-Type", types[extname(file)] ?? "application/octet-stream");
  answer.end(await readFile(file).catch(() => ""));
});
await new Promise((done) => server.listen(0, "127.0.0.1", done));
const args = ["--no-sandbox", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
const browser = await puppeteer.launch({ executablePath, args, protocolTimeout: 600_000 });
try {
  const page = await browser.newPage();
  page.on("console", (message) => {
    if (message.type() === "error") (process.exitCode = 1), console.error(message.text());
  });
  await page.goto(`http://127.0.0.1:${server.address().port}/play.html`);
  const { picture, ...found } = await page.evaluate(() => window.found);
  await writeFile(join(folder, "three.png"), Buffer.from(picture.split(",")[1], "base64"));
  await writeFile(join(folder, "three.json"), JSON.stringify(found));
} finally {
  await browser.close();
  server.close();
}
