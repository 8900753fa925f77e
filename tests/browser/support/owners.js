// A clinic whose data has owners. Olga and Omar own the care dataset, and Sam stewards it; Ana and
// Ben find it but read nothing.

import { ANA, BEN, grant, people, table } from "./shop.js";
import { SAM } from "./stewards.js";

/** @import { Page } from "playwright-core" */
/** @import { Catalog } from "./catalog.js" */

export const OLGA = "olga@example.com";
export const OMAR = "omar@example.com";
export const CARE = "postgres:clinic.care";
export const PATIENTS = `${CARE}.patients`;
export const VISITS = `${CARE}.visits`;
export const WARDS = `${CARE}.wards`;
export const WORDS = "glossary:medical";

/** Only a catalog with demo accounts lets `CAIRN_DEMO_DAYS` move its clock. */
export const MOVABLE_CLOCK = {
  CAIRN_DEMO_ACCOUNTS: JSON.stringify([
    { user: ANA, name: "Ana Ortiz", title: "Analyst", about: "Finds the clinic's data." },
  ]),
};

export const clinic = () => [
  ...people(),
  { kind: "user", id: OLGA, name: "Olga Novak" },
  { kind: "user", id: OMAR, name: "Omar Aziz" },
  { kind: "user", id: SAM, name: "Sam Reyes" },
  { kind: "group", id: "research", name: "Research", members: [`user:${ANA}`, `user:${BEN}`] },
  { kind: "entry", id: CARE, type: "dataset" },
  table(PATIENTS, {
    description: "One row for each patient.",
    classification: "Restricted",
    columns: [
      { name: "patient_id", type: "bigint" },
      { name: "born", type: "date" },
    ],
  }),
  table(VISITS, { classification: "Confidential" }),
  table(WARDS, { classification: "Internal" }),
  { kind: "entry", id: WORDS, type: "glossary", name: "Medical" },
  { kind: "entry", id: `${WORDS}.inpatient`, type: "term", name: "Admitted patient" },
  grant("group:research", "viewer", CARE),
  grant("group:research", "viewer", WORDS),
  ...[CARE, WORDS].flatMap((on) => [
    grant(`user:${OLGA}`, "owner", on),
    grant(`user:${SAM}`, "steward", on),
  ]),
  grant(`user:${OMAR}`, "owner", CARE),
];

/**
 * Asks to read, and gives the request's id.
 * @param {Catalog} catalog
 * @param {string} user
 * @param {string} on
 * @returns {Promise<string>}
 */
export async function request(catalog, user, on, reason = "For the readmission study.") {
  return (await catalog.postAs(user, "/access-requests", { on, role: "reader", reason })).id;
}

/**
 * @param {Catalog} catalog
 * @param {string} user
 * @param {string} on
 * @returns {Promise<boolean>}
 */
export async function holds(catalog, user, on, role = "reader") {
  return (await catalog.call("GET", `/check?${new URLSearchParams({ role, on, user })}`)).allowed;
}

/** @param {Page} page @param {string} title */
export const taskRow = (page, title) => page.locator(".hit", { hasText: title });

/** The state on a task's own page. @param {Page} page */
export const taskState = (page) => page.locator(".page-header .badge").first();

/**
 * Presses a button of the open dialog, and waits for the dialog to close.
 * @param {Page} page
 * @param {string} name
 */
export async function confirm(page, name) {
  await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  await page.getByRole("dialog").waitFor({ state: "hidden" });
}
