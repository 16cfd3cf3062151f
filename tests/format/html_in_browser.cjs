// Uses the page of html_test.cpp's awkward_run() as a reader would. Arguments: CHROMIUM PAGE.
const assert = require("node:assert/strict");
const {pathToFileURL} = require("node:url");
const {chromium} = require("playwright-core");

const markup = '</script><img src=x onerror="window.injected=1">';

async function checkNames(page) {
  const names = await page.locator("#bricks tbody td:first-child").allTextContents();
  for (const name of ["<script>", markup, "bad\\xff\\x0a"]) assert.ok(names.includes(name), name);
  assert.match(await page.locator("#findings li").first().innerText(), /<script>: hotspot/);
  assert.equal(await page.title(), `${markup} - brickprof`);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => window.injected), undefined);
}

async function checkSorting(page) {
  const sortedBy = async (title, section = "#call-times") => {
    await page.locator(section).getByRole("button", {name: new RegExp(`^${title}`)}).click();
    return page.locator(`${section} tbody td:first-child`).allTextContents();
  };
  // As text, "900 ns" would come before "1.00 ms".
  assert.deepEqual((await sortedBy("Mean")).slice(0, 3), ["Rows", "Layer", "<script>"]);
  assert.deepEqual((await sortedBy("Mean")).slice(0, 2), [markup, "bad\\xff\\x0a"]);
  assert.deepEqual((await sortedBy("Brick")).slice(2, 5), ["Attention", "bad\\xff\\x0a", "Ffn"]);
  for (const direction of ["falling", "rising"]) {
    assert.deepEqual(await sortedBy("hit_rate", "#columns"), ["Ffn", "Norm"], direction);
  }
  // A tree keeps its order, and shows its levels.
  assert.equal(await page.locator("#call-tree th button").count(), 0);
  const indentOf = name => page.locator("#call-tree").getByRole("cell", {name, exact: true})
                               .evaluate(cell => parseFloat(getComputedStyle(cell).paddingLeft));
  assert.ok(await indentOf("<script>") > await indentOf("Layer"));
}

async function checkZooming(page) {
  const frame = name => page.locator("#flame").getByRole("button", {name, exact: true});
  const shareOf = async name => (await frame(name).boundingBox()).width / (await frame("(all)").boundingBox()).width;
  const assertShare = async (name, share) => assert.ok(Math.abs(await shareOf(name) - share) < 0.002, name);
  await assertShare("<script>", 48 / 96.18);
  await frame("Layer").click();
  await assertShare("Layer", 1);
  await assertShare("<script>", 48 / 55.18);
  assert.ok(await frame("Ffn").isHidden());
  await frame("<script>").click();
  await assertShare("<script>", 1);
  await frame("(all)").click();
  await assertShare("Ffn", 10 / 96.18);
  await frame("Ffn").click();
  await page.keyboard.press("Escape");
  await assertShare("Ffn", 10 / 96.18);
}

async function checkLooks(page) {
  assert.equal(await page.locator("#histograms figure").count(), 10);
  assert.equal(await page.locator("#steps circle").count(), 100);
  assert.equal(await page.locator("#roofline circle").count(), 3);
  const background = async colorScheme => {
    await page.emulateMedia({colorScheme});
    return page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  };
  assert.notEqual(await background("dark"), await background("light"));
  await page.setViewportSize({width: 400, height: 800});
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 400), "fits a phone");
}

async function main(executablePath, file) {
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
           "--disable-component-update", "--disable-sync"],
  });
  try {
    const page = await browser.newPage();
    const requests = [];
    const complaints = [];
    page.on("request", request => requests.push(request.url()));
    page.on("console", message => complaints.push(message.text()));
    page.on("pageerror", error => complaints.push(error.message));
    await page.goto(pathToFileURL(file).href);
    for (const check of [checkNames, checkSorting, checkZooming, checkLooks]) await check(page);
    assert.deepEqual(requests, [pathToFileURL(file).href]);
    assert.deepEqual(complaints, []);
  } finally {
    await browser.close();
  }
}

main(...process.argv.slice(2)).catch(error => {
  console.error(error);
  process.exitCode = 1;
});
