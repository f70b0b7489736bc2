// The soak test's workspace. Its totals can be recomputed in whole cents without product code.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Random } from "./random.ts";

export const REQUESTERS = Array.from({ length: 20 }, (_, index) => `requester-${index}`);
export const BUYERS = ["buyer-1", "buyer-2", "buyer-3"];

/** Each step's `people` must sign when the net total exceeds `above` cents. */
export const APPROVAL_STEPS = [
  { role: "buyer", above: -1, people: BUYERS },
  { role: "manager", above: 150_000, people: ["manager"] },
  { role: "finance", above: 400_000, people: ["finance-1", "finance-2"] },
];

const SUPPLIER_CURRENCIES = { alder: "EUR", birch: "EUR", cedar: "USD" };

/** USD 1 is EUR 0.90. Amounts are multiples of ten cents, so no rounding occurs. */
export const toEuroCents = (cents: number, currency: string) =>
  currency === "USD" ? (cents / 10) * 9 : cents;

export const toCents = (amount: string) => Math.round(Number(amount) * 100);
export const formatCents = (cents: number) => (cents / 100).toFixed(2);

/** Returns budgets in cents. `SCARCE` covers about half of what its requests would spend. */
export const computeBudgets = (jobCount: number) => ({
  ENG: jobCount * 1_000_000,
  OPS: jobCount * 1_000_000,
  SCARCE: jobCount * 12_000,
});

/** Generates one line for each of one to three suppliers, so that each order has one cost centre. */
export function generateLines(random: Random) {
  const firstSupplierIndex = random.drawInteger(3);
  const suppliers = Object.entries(SUPPLIER_CURRENCIES);
  return Array.from({ length: random.pickItem([1, 1, 1, 2, 2, 3]) }, (_, index) => {
    const [supplier, currency] = suppliers[(firstSupplierIndex + index) % 3];
    return {
      description: `Part ${random.drawInteger(1e6)}`,
      quantity: 1 + random.drawInteger(4),
      unitPrice: formatCents(10 * (1 + random.drawInteger(7000))),
      currency,
      supplier,
      costCentre: random.pickWeighted({ ENG: 2, OPS: 2, SCARCE: 1 }),
    };
  });
}

export type Line = ReturnType<typeof generateLines>[number];

export async function writeSoakWorkspace(directory: string, jobCount: number) {
  const formatPersonRow = (id: string, role = "") =>
    `${id},${id},${id}@example.com,${role},${id === "manager" ? "owner" : "manager"},ENG`;
  const files = {
    "countersign.yaml": [
      "company: { name: Soak Ltd }",
      "currency: EUR",
      "tax: 23",
      "rates: { USD: 0.90 }",
      "approvals:",
      ...APPROVAL_STEPS.map(({ role, above }) =>
        above < 0 ? `  - { role: ${role} }` : `  - { role: ${role}, above: ${formatCents(above)} }`,
      ),
    ],
    "people.csv": [
      "id,name,email,roles,manager,cost centre",
      ...[...REQUESTERS, "manager"].map((id) => formatPersonRow(id)),
      ...[...BUYERS, "finance-1", "finance-2", "owner", "auditor"].map((id) =>
        formatPersonRow(id, id.split("-")[0]),
      ),
    ],
    "suppliers.csv": [
      "id,name,country,currency,status",
      ...Object.entries(SUPPLIER_CURRENCIES).map(
        ([id, currency]) => `${id},${id} Ltd,IE,${currency},approved`,
      ),
    ],
    "catalogue.csv": ["sku,description,supplier,price", "CHR-100,Chair,alder,189.00"],
    "budgets.csv": [
      "cost centre,from,until,amount",
      ...Object.entries(computeBudgets(jobCount)).map(
        ([centre, cents]) => `${centre},2000-01-01,2999-12-31,${formatCents(cents)}`,
      ),
    ],
  };
  await mkdir(directory, { recursive: true });
  for (const [name, rows] of Object.entries(files))
    await writeFile(join(directory, name), `${rows.join("\n")}\n`);
}
