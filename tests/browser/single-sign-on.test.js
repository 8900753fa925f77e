// Signing in through `oidc-provider-mock`, on another site than the catalog's.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { after, test } from "node:test";
import { entryPath, heading, settles, shows, useApp } from "./support/app.js";
import { WARDS, clinic } from "./support/owners.js";
import { grant } from "./support/shop.js";
import { press } from "./support/stewards.js";

/** @import { AddressInfo } from "node:net" */

const probe = createServer();
await once(probe.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {AddressInfo} */ (probe.address());
await once(probe.close(), "close");

const program = process.env.CAIRN_OIDC_MOCK;
assert.ok(program, "CAIRN_OIDC_MOCK must name the provider; `cargo xtask test` sets it");
const provider = spawn(program, ["--port", String(port)], { stdio: "ignore" });
after(() => provider.kill());

// To a browser, localhost and 127.0.0.1 are different sites, so the cookies are put to the test.
const issuer = `http://localhost:${port}`;
const app = useApp(
  () => [
    ...clinic(),
    { kind: "group", id: "oidc:wards" },
    grant("group:oidc:wards", "viewer", WARDS),
  ],
  { CAIRN_OIDC_ISSUER: issuer, CAIRN_OIDC_CLIENT_ID: "cairn", CAIRN_OIDC_CLIENT_SECRET: "secret" },
);

test("a person comes back to the page that they asked for, with their groups", async (t) => {
  const claims = { email: "ida@example.com", email_verified: true, name: "Ida", groups: ["wards"] };
  const headers = { "content-type": "application/json" };
  const known = { method: "PUT", headers, body: JSON.stringify(claims) };
  await settles(async () => (await fetch(`${issuer}/users/ida`, known)).ok, true);

  const page = await app.visit(t, entryPath(WARDS));
  // The provider's page names a style sheet elsewhere.
  await page.route(/^https:/, (route) => route.fulfill({ contentType: "text/css", body: "" }));
  await page.route(`${issuer}/favicon.ico`, (route) => route.fulfill({ body: "" }));
  await press(page, "Sign in with single sign-on");
  await page.locator("input[name=sub]").fill("ida");
  await page.keyboard.press("Enter");
  await shows(heading(page), "wards");
  await page.getByRole("button", { name: "Account: Ida" }).waitFor();
});

test("a code from another browser's sign-in is refused", async (t) => {
  const page = await app.visit(t, "/sign-in?code=stolen&state=other");
  await page.getByText("began in another browser").waitFor();
});
