// A fresh catalog on the real edge worker.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const IMPORT_BATCH = 500;

export class Catalog {
  url = "";
  adminToken = randomBytes(24).toString("hex");

  /** Ends the worker and deletes its data. @type {() => Promise<void>} */
  stop = async () => {};

  /** @param {Record<string, string>} settings */
  static async start(settings = {}) {
    const xtask = process.env.CAIRN_XTASK;
    assert.ok(xtask, "CAIRN_XTASK must name the xtask binary; `cargo xtask test` sets it");
    const catalog = new Catalog();
    const data = await mkdtemp(join(tmpdir(), "cairn-browser-"));
    const worker = spawn(xtask, ["edge", "--data", data, "--port", "0"], {
      env: { ...process.env, ...settings, CAIRN_ADMIN_TOKEN: catalog.adminToken },
      stdio: ["ignore", "pipe", "inherit"],
      detached: true,
    });
    const ended = once(worker, "exit");
    const kill = () => {
      if (worker.pid && worker.exitCode === null) process.kill(-worker.pid, "SIGKILL");
    };
    process.once("exit", kill);
    catalog.stop = async () => {
      process.off("exit", kill);
      kill();
      await ended;
      await rm(data, { recursive: true, maxRetries: 5 });
    };
    for await (const line of createInterface({ input: worker.stdout })) {
      catalog.url = /running at (http:\S+)/.exec(line)?.[1] ?? "";
      if (catalog.url) break;
    }
    assert.ok(catalog.url, "the edge worker ended before it was ready");
    worker.stdout.resume();
    return catalog;
  }

  /**
   * Calls the API as the admin.
   * @param {string} method
   * @param {string} path
   * @param {string} [body]
   * @returns {Promise<any>}
   */
  async call(method, path, body) {
    const headers = {
      authorization: `Bearer ${this.adminToken}`,
      "content-type": "application/json",
    };
    const response = await fetch(`${this.url}/api/v1${path}`, { method, headers, body });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  /** @param {object[]} records */
  async import(records) {
    for (let at = 0; at < records.length; at += IMPORT_BATCH) {
      const lines = records.slice(at, at + IMPORT_BATCH).map((record) => JSON.stringify(record));
      await this.call("POST", "/import", lines.join("\n"));
    }
  }

  /** @param {string} user @returns {Promise<{id: string, token: string}>} */
  token(user) {
    return this.call("POST", "/tokens", JSON.stringify({ user }));
  }

  /** @param {string} user @returns {Promise<string>} */
  async signInLink(user) {
    return (await this.call("POST", "/sign-in-links", JSON.stringify({ user }))).path;
  }
}
