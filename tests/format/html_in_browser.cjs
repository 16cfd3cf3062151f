// Uses the pages that html_test.cpp writes as a reader would. Arguments: CHROMIUM FOLDER.
const assert = require("node:assert/strict");
const {pathToFileURL} = require("node:url");
const {chromium} = require("playwright-core");

const markup = '</script><img src=x onerror="window.injected=1">';

async function checkNames(page) {
  const names = await page.locator("#bricks tbody td:first-child").allTextContents();
  for (const name of ["<script>", markup, "bad\\xff\\x0a"]) assert.ok(names.includes(name), name);
  assert.match(await page.locator("#findings li").allTextContents().then(String), /<script>: /);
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

async function checkTreeFilter(page) {
  await page.getByRole("searchbox").fill("bad");
  assert.deepEqual((await rowsOf(page, "call-tree")).map(([name]) => name), ["Layer", "bad\\xff\\x0a"]);
  await page.getByRole("searchbox").fill("");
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

const rowsOf = (page, id) =>
  page.locator(`#${id} tbody tr:visible`).evaluateAll(rows => rows.map(row => Array.from(row.cells, cell => cell.textContent)));

async function checkSections(page) {
  const expected = {
    "step-times": ["all", "100"], "categories": ["model", "100"], "call-times": ["Rows", "1.00 ms"],
    "rates": ["Ffn", "30"], "tags": [markup], "workers": ["Rows", "1.00 ms"], "threads": [markup, "1.00 ms"],
    "call-tree": ["Layer", "55.2 ms"], "metrics": [markup, "1", "2"], "columns": ["Ffn", "75.0%"],
    "shapes": [`Ffn ${markup}`, "3.00 us"], "memory": [markup, "10 B", "20 B"],
  };
  for (const [id, cells] of Object.entries(expected)) {
    const rows = await rowsOf(page, id);
    assert.ok(rows.some(row => cells.every(cell => row.includes(cell))), `${id}: ${JSON.stringify(rows)}`);
  }
  assert.match(await page.locator("#memory").innerText(), /Peak 0 B/);
  assert.match(await page.locator("#cautions").innerText(), /Lost: 12 events overwritten/);
  assert.ok(await page.locator("#stacks pre").isHidden());
  await page.locator("#stacks summary").click();
  assert.equal((await page.locator("#stacks pre").innerText()).trim(), markup);
  assert.equal(await page.locator("#histograms figure").count(), 10);
  assert.equal(await page.locator("#steps circle").count(), 100);
  assert.equal(await page.locator("#roofline circle").count(), 3);
}

async function checkPhases(page) {
  assert.match(await page.locator("#verdict").innerText(), /prefill is bound by compute.*decode is bound by memory/s);
  assert.deepEqual(await rowsOf(page, "device-list"), [["GPU 0", "25.0%"]]);
  assert.match((await rowsOf(page, "slow-steps"))[1][0], /^elementwise.*PowFunctor/);
  for (const [id, phase] of [["roofline", "prefill"], ["roofline-2", "decode"]]) {
    assert.equal(await page.locator(`#${id} h2`).innerText(), `Roofline of ${phase}`);
    const [chart, table] = await Promise.all(["svg", "table"].map(part => page.locator(`#${id} ${part}`).boundingBox()));
    assert.ok(table.y >= chart.y + chart.height && table.y < chart.y + chart.height + 40, "the table is under the chart");
    assert.equal((await rowsOf(page, id)).length, 5);
  }
  // All of decode's bricks are at one point, and each can be pointed at.
  await page.locator("#roofline-2 svg").scrollIntoViewIfNeeded();
  assert.deepEqual(await page.locator("#roofline-2 circle").evaluateAll(dots => dots.map(dot => {
    const edge = new DOMPoint(dot.cx.baseVal.value, dot.cy.baseVal.value + dot.r.baseVal.value - 0.1);
    const {x, y} = edge.matrixTransform(dot.getScreenCTM());
    return document.elementFromPoint(x, y) === dot;
  })), Array(5).fill(true));
}

async function checkShortNames(page) {
  const names = (await rowsOf(page, "bricks")).map(([name]) => name);
  ["Mul", "Add", "Div", "Sub", "Pow"].forEach((word, at) => assert.match(names[at], new RegExp(`^elementwise.*${word}`)));
  assert.equal(await page.locator("#findings .name").innerText(), names[1]);
  const whole = page.getByRole("status").filter({hasText: /^void at::native::.*hidden_part\)/});
  await page.locator("#bricks th button").last().focus();
  await page.keyboard.press("Tab");
  assert.match(await whole.innerText(), /MulFunctor/);
  await page.keyboard.press("Tab");
  assert.match(await whole.innerText(), /AddFunctor/);
  await page.keyboard.press("Escape");
  assert.ok(await whole.isHidden());
  for (const target of ["#bricks .name", "#histograms .name", "#roofline circle", "#flame button"]) {
    await page.locator(target).nth(2).tap();
    assert.ok(await whole.isVisible(), target);
    await page.getByRole("button", {name: "Close"}).tap();
    assert.ok(await whole.isHidden(), target);
  }
  await page.keyboard.press("Escape");
}

async function checkFilter(page) {
  const filter = page.getByRole("searchbox", {name: "Filter names"});
  // The second word is only in the whole name.
  await filter.fill("divfunctor hidden_part");
  for (const id of ["bricks", "roofline"]) assert.match((await rowsOf(page, id))[0][0], /DivFunctor/);
  assert.equal(await page.locator("#filter output").innerText(), "3 rows");
  for (const [selector, count] of [["tbody tr:visible", 3], ["figure:visible", 1], ["#findings li:visible", 0],
                                   ["#flame button:not(.out)", 1], ["#roofline circle:not(.out)", 1]]) {
    assert.equal(await page.locator(selector).count(), count, selector);
  }
  assert.match(await page.locator("#device-list .scroll").evaluate(list => getComputedStyle(list, "::after").content),
               /No name here matches/);
  await filter.fill("");
  assert.equal((await rowsOf(page, "bricks")).length, 5);
}

async function checkLooks(page) {
  for (const chart of await page.locator("svg").all()) {
    assert.equal((await chart.locator(".axis").allTextContents()).filter(Boolean).length, 2, "titled axes");
  }
  const background = async colorScheme => {
    await page.emulateMedia({colorScheme});
    return page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  };
  assert.notEqual(await background("dark"), await background("light"));
  for (const width of [1280, 700, 400]) {
    await page.setViewportSize({width, height: 800});
    await page.evaluate(() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done))));
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth) <= width, `fits ${width}`);
    assert.deepEqual(await page.locator("td, td div, figcaption b, .flame button:not(:empty)").evaluateAll(
      all => all.filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.textContent)), [], "cut names");
    assert.equal(await page.locator("#flame .wide").count(), width < 720 ? 1 : 0, "says where it scrolls");
    const labels = (await page.locator(".flame button").allTextContents()).filter(Boolean);
    assert.equal(new Set(labels).size, labels.length);
    assert.ok(labels.length > 1);
  }
}

async function main(executablePath, folder) {
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
           "--disable-component-update", "--disable-sync"],
  });
  try {
    for (const [file, checks] of [["report.html", [checkNames, checkSections, checkSorting, checkTreeFilter,
                                                   checkZooming, checkLooks]],
                                  ["kernels.html", [checkPhases, checkShortNames, checkFilter, checkLooks]]]) {
      const page = await browser.newPage({hasTouch: true});
      const address = pathToFileURL(`${folder}/${file}`).href;
      const requests = [];
      const complaints = [];
      page.on("request", request => requests.push(request.url()));
      page.on("console", message => complaints.push(message.text()));
      page.on("pageerror", error => complaints.push(error.message));
      await page.goto(address);
      for (const check of checks) await check(page);
      assert.deepEqual(requests, [address]);
      assert.deepEqual(complaints, []);
    }
  } finally {
    await browser.close();
  }
}

main(...process.argv.slice(2)).catch(error => {
  console.error(error);
  process.exitCode = 1;
});
