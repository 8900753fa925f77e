// Times the lineage graph of about 500 nodes around an entry, and prints one line of JSON.
// Usage: CAIRN_URL=… CAIRN_TOKEN=… node lineage.bench.js ENTRY_ID

import assert from "node:assert/strict";
import { entryPath, launch, signIn } from "./support/app.js";

/** @import { Page } from "playwright-core" */

const NODES = 500;
const FOLDS = [1000, 200, 50, 25, 12, 8, 6, 5, 4, 3, 2];
const DEEPEST = 12;
const RUNS = 5;
const PAN_STEPS = 120;

const { CAIRN_URL: url, CAIRN_TOKEN: token } = process.env;
const [entry] = process.argv.slice(2);
assert.ok(url && token && entry, "set CAIRN_URL and CAIRN_TOKEN, and name an entry");

/** The depth and fold whose graph is nearest to 500 nodes. @param {string} entry */
async function chooseExtent(entry) {
  const headers = { authorization: `Bearer ${token}` };
  let best = { miss: Infinity, query: "" };
  for (const fold of FOLDS) {
    for (let depth = 1, count = 0; depth <= DEEPEST && count < NODES; depth++) {
      const query = `depth=${depth}&fold=${fold}`;
      const response = await fetch(`${url}/api/v1${entryPath(entry)}/lineage?${query}`, { headers });
      assert.ok(response.ok, `the catalog answered ${response.status}`);
      count = (await response.json()).nodes.length;
      if (Math.abs(count - NODES) < best.miss) best = { miss: Math.abs(count - NODES), query };
    }
    if (best.miss <= NODES / 20) break;
  }
  return best.query;
}

/** Runs in the page. A task queued from a frame's callback runs once that frame is painted. */
function markFirstPaint() {
  const observer = new MutationObserver(() => {
    if (!document.querySelector(".diagram")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => performance.mark("painted")));
  });
  observer.observe(document, { childList: true, subtree: true });
}

/** @param {Page} page @param {string} path */
async function drawTime(page, path) {
  await page.goto(path);
  await page.waitForFunction(() => performance.getEntriesByName("painted").length);
  return page.evaluate(() => {
    const calls = performance.getEntriesByType("resource");
    const answer = calls.find((call) => call.name.includes("/lineage?"));
    const arrived = answer ? answer.startTime + answer.duration : NaN;
    return performance.getEntriesByName("painted")[0].startTime - arrived;
  });
}

/** The times between frames while the mouse drags the graph in a circle. @param {Page} page */
async function panFrames(page) {
  await page.mouse.move(880, 450);
  await page.mouse.down();
  const times = await page.evaluateHandle(() => {
    /** @type {number[]} */
    const times = [];
    const note = (/** @type {number} */ time) => times.push(time) && requestAnimationFrame(note);
    requestAnimationFrame(note);
    return times;
  });
  for (let step = 1; step <= PAN_STEPS; step++) {
    await page.mouse.move(680 + 200 * Math.cos(step / 10), 450 + 200 * Math.sin(step / 10));
  }
  const frames = await times.jsonValue();
  return frames.slice(1).map((time, at) => time - frames[at]);
}

/** @param {number[]} values @param {number} share */
const percentile = (values, share) =>
  Number(values.toSorted((a, b) => a - b)[Math.floor(values.length * share)].toFixed(1));

const path = `${entryPath(entry)}?tab=lineage&full=1&${await chooseExtent(entry)}`;
const browser = await launch();
try {
  const page = await browser.newPage({ baseURL: url, viewport: { width: 1360, height: 850 } });
  await page.goto("/");
  await signIn(page, token);
  await page.addInitScript(markFirstPaint);
  const draws = [];
  for (let run = 0; run < RUNS; run++) draws.push(await drawTime(page, path));
  const nodes = await page.locator(".node").count();
  const pan = percentile(await panFrames(page), 0.95);
  console.log(JSON.stringify({ nodes, draw_ms: percentile(draws, 0.5), pan_frame_p95_ms: pan }));
} finally {
  await browser.close();
}
