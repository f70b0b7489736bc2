// Runs the ERP tool's code on a DynamoDB emulator, with settings that a test can change.
import { once } from "node:events";
import { createRequire } from "node:module";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { afterAll, beforeAll } from "@jest/globals";
import { getTableVariableName } from "../../../../contracts/storage/stores.ts";
import { Settings } from "../../../../contracts/workspace/workspace.ts";
import { computeLineNet, computeOrderTotals } from "../../../../lib/values/money.ts";
import { ALDER, type ErpTestServer } from "./test-server.ts";

let orderBook: typeof import("../../../../functions/tools/erp/order-book.ts");
let orderStore: typeof import("../../../../lib/stores/orders.ts");
const database = createRequire(import.meta.url)("dynalite")({ createTableMs: 0 });
export const databaseWrites = { count: 0 };

beforeAll(async () => {
  await once(database.listen(0, "127.0.0.1"), "listening");
  database.on(
    "request",
    ({ headers }) =>
      (databaseWrites.count += Number(/(Put|Update)Item/.test(headers["x-amz-target"]))),
  );
  Object.assign(process.env, {
    AWS_ENDPOINT_URL: `http://127.0.0.1:${database.address().port}`,
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: "local",
    AWS_SECRET_ACCESS_KEY: "local",
    AWS_EC2_METADATA_DISABLED: "true",
    [getTableVariableName("orders")]: "orders",
  });
  const keyTypes = { shelf: "HASH", key: "RANGE" } as const;
  await new DynamoDB().createTable({
    TableName: "orders",
    BillingMode: "PAY_PER_REQUEST",
    AttributeDefinitions: Object.keys(keyTypes).map((AttributeName) => ({
      AttributeName,
      AttributeType: "S",
    })),
    KeySchema: Object.entries(keyTypes).map(([AttributeName, KeyType]) => ({
      AttributeName,
      KeyType,
    })),
  });
  // The modules' clients read the environment once, so they are imported after it is set.
  orderBook = await import("../../../../functions/tools/erp/order-book.ts");
  orderStore = await import("../../../../lib/stores/orders.ts");
});
afterAll(() => {
  database.close();
  database.closeAllConnections();
});

/** This line's total with tax is 464.94. */
export const CHAIRS = {
  sku: "CHR-100",
  description: "Chair",
  quantity: "2",
  unitPrice: "189.00",
  taxRate: "23",
};

export function buildDraft(lineInputs: object[], supplierName = ALDER) {
  const lines = lineInputs.map((line: any) => ({
    unit: "each",
    costCentre: "ENG",
    source: { kind: "request" },
    net: computeLineNet(line, "EUR"),
    ...line,
  }));
  return {
    supplier: "alder",
    supplierName,
    currency: "EUR",
    rate: "1",
    lines,
    ...computeOrderTotals(lines, "EUR"),
  };
}

export const buildSettings = (erp?: object) =>
  Settings.parse({
    company: { name: "Example Ltd" },
    currency: "EUR",
    orders: { shipTo: "Gate <2>", paymentTerms: "Net 30" },
    erp: erp && { fallbackItems: [{ name: "MISC" }], ...erp },
  });

let requestCount = 0;

/** Creates a harness for a new request's order. Without `erpServer`, the embedded book is used. */
export function createOrderHarness(erpServer: ErpTestServer | undefined, settingOverrides = {}) {
  const key = { request: `request-${(requestCount += 1)}`, supplier: "alder", currency: "EUR" };
  const company = {
    loadSettings: async () => buildSettings(harness.erp),
    readSecret: async (name, schema) =>
      name === "erp/127.0.0.1" ? schema.parse(erpServer?.secret) : undefined,
  };
  const buildNewOrder = (revision: number, draft) => ({
    request: key.request,
    revision,
    draft,
    requester: "requester",
    signers: ["buyer-1"],
    neededBy: "2035-01-31",
  });
  const harness = {
    erp: erpServer && { ...erpServer.settings, ...settingOverrides },
    create: (lines: object[] = [CHAIRS], supplier?: string) =>
      orderBook.createOrder(buildNewOrder(1, buildDraft(lines, supplier)), company),
    amend: (quantity: string, revision = 2) =>
      orderBook.amendOrder(buildNewOrder(revision, buildDraft([{ ...CHAIRS, quantity }])), company),
    findSupplier: (supplierName: string) =>
      orderBook.findSupplier({ supplier: "alder", supplierName }, company),
    cancel: () => orderBook.cancelOrder(key, company),
    close: (net: string) => orderBook.closeOrder({ ...key, net }),
    getNumber: async () => (await orderStore.readClaim(key))!.number,
    /** Returns the order book's entries as "status total". */
    listBookEntries: async () =>
      (await orderStore.listRequestOrders(key.request)).map(
        ({ status, total }) => `${status} ${total}`,
      ),
    /** Returns the ERP's uncancelled purchases. The embedded book acts as its own ERP. */
    async listOpenPurchases() {
      const purchases = erpServer
        ? await erpServer.listPurchases(await harness.getNumber())
        : await harness.listBookEntries();
      return purchases
        .map((purchase) => purchase.replace("placed", "confirmed"))
        .filter((purchase) => !purchase.startsWith("cancelled"));
    },
  };
  return harness;
}
