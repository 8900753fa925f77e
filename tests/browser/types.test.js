import assert from "node:assert/strict";
import { test } from "node:test";
import { entryPath, heading, hitNames, shows, useApp } from "./support/app.js";
import { SAM, field, pick, press, stewarded, submit } from "./support/stewards.js";

const app = useApp(stewarded);

test("a restricted aspect type is built, evolved and shared in forms", async (t) => {
  const page = await app.visitAs(t, "admin", "/types");
  await press(page, "New aspect type");
  await field(page, "Name").fill("Running cost");
  await page.getByRole("checkbox", { name: /^Restricted/ }).check();
  await field(page, "Field name").fill("Paid by");
  await field(page, "Type").selectOption({ label: "Choice" });
  for (const choice of ["sales", "finance"]) {
    await field(page, "Choices").fill(choice);
    await page.keyboard.press("Enter");
  }
  await page.getByRole("checkbox", { name: "Required" }).check();
  await submit(page, "Save");
  await shows(heading(page), "Running cost");

  await press(page, "Edit");
  assert.ok(await field(page, "Type").isDisabled());
  assert.equal(await page.getByRole("button", { name: /^Remove (field|sales)/ }).count(), 0);
  await page.getByRole("checkbox", { name: "sales is no longer offered" }).check();
  await press(page, "Add field");
  await field(page, "Field name").nth(1).fill("Euros");
  await field(page, "Type").nth(1).selectOption({ label: "List" });
  await field(page, "Each item is").selectOption({ label: "Number" });
  assert.equal(await page.getByRole("checkbox", { name: "Required" }).count(), 1);
  await submit(page, "Save");
  const { aspect_types: types } = await app.catalog.call("GET", "/types");
  const built = types.find((/** @type {{id: string}} */ { id }) => id === "running_cost");
  assert.deepEqual(built.fields, [
    {
      name: "paid_by",
      type: "enum",
      display_name: "Paid by",
      required: true,
      values: ["sales", "finance"],
      deprecated_values: ["sales"],
    },
    { name: "euros", type: "array", display_name: "Euros", items: { type: "double" } },
  ]);

  const steward = await app.visitAs(t, SAM, "/types");
  await shows(hitNames(steward), "Data contract", "Retention");
  await press(page, "Give access");
  await pick(page, "Person or group", "Sam Reyes");
  await submit(page, "Give access");
  await shows(page.locator(".lines .person"), "Sam Reyes");
  await steward.reload();
  await shows(hitNames(steward), "Data contract", "Retention", "Running cost");
});

test("an entry of a custom type is made with the aspect that the type needs", async (t) => {
  const admin = await app.visitAs(t, "admin", "/types?tab=entries");
  await press(admin, "New entry type");
  await field(admin, "Name").fill("Partner feed");
  await admin.getByRole("checkbox", { name: "Data contract" }).check();
  await submit(admin, "Save");
  await shows(hitNames(admin), "Partner feed");

  const page = await app.visitAs(t, SAM, entryPath("bigquery:shop.curated"));
  await press(page, "New entry");
  await field(page, "Name").fill("Weather feed");
  await field(page, "Type").selectOption({ label: "Partner feed" });
  await press(page, "Create");
  await shows(page.getByRole("alert"), "This field is required");
  await field(page, "Version").fill("1");
  await submit(page, "Create");
  await shows(heading(page), "Weather feed");
  await shows(page.locator(".entry-header .badge"), "Partner feed");
});
