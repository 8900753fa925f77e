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

  #data = "";
  /** @type {Record<string, string>} */
  #settings = {};
  /** Ends the worker. */
  #halt = async () => {};

  /** @param {Record<string, string>} settings */
  static async start(settings = {}) {
    const catalog = new Catalog();
    catalog.#data = await mkdtemp(join(tmpdir(), "cairn-browser-"));
    await catalog.restart(settings);
    return catalog;
  }

  /** What `cargo xtask demo` serves. */
  static async demo() {
    const catalog = new Catalog();
    await catalog.#run(["demo"]);
    return catalog;
  }

  /**
   * Starts the worker anew on the same data, with more settings. Its address changes.
   * @param {Record<string, string>} settings
   */
  async restart(settings) {
    await this.#halt();
    Object.assign(this.#settings, settings);
    await this.#run(["edge", "--data", this.#data]);
  }

  /** @param {string[]} task */
  async #run(task) {
    const xtask = process.env.CAIRN_XTASK;
    assert.ok(xtask, "CAIRN_XTASK must name the xtask binary; `cargo xtask test` sets it");
    const worker = spawn(xtask, [...task, "--port", "0"], {
      env: { ...process.env, ...this.#settings, CAIRN_ADMIN_TOKEN: this.adminToken },
      stdio: ["ignore", "pipe", "inherit"],
      detached: true,
    });
    const ended = once(worker, "close");
    const kill = () => {
      if (worker.pid && worker.exitCode === null) process.kill(-worker.pid, "SIGKILL");
    };
    process.once("exit", kill);
    this.#halt = async () => {
      process.off("exit", kill);
      kill();
      await ended;
    };
    this.url = "";
    for await (const line of createInterface({ input: worker.stdout })) {
      this.url = /running at (http:\S+)/.exec(line)?.[1] ?? "";
      if (this.url) break;
    }
    worker.stdout.resume();
    assert.ok(this.url, "the edge worker ended before it was ready");
  }

  /** Ends the worker and deletes its data. */
  async stop() {
    await this.#halt();
    if (this.#data) await rm(this.#data, { recursive: true, maxRetries: 5 });
  }

  /**
   * Calls the API, as the admin unless given a token.
   * @param {string} method
   * @param {string} path
   * @param {string} [body]
   * @returns {Promise<any>}
   */
  async call(method, path, body, token = this.adminToken) {
    const headers = {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
    };
    const response = await fetch(`${this.url}/api/v1${path}`, { method, headers, body });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  /**
   * Posts to the API as a user.
   * @param {string} user
   * @param {string} path
   * @param {object} content
   */
  async postAs(user, path, content) {
    return this.call("POST", path, JSON.stringify(content), (await this.token(user)).token);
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
