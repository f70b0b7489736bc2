// Starts Debian's Tryton in an empty directory, with a company that is set up for purchasing.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { createRpcClient } from "../../functions/tools/erp/adapters/tryton-session.ts";
import { ALDER, ITEMS, startFaultProxy, TAXES } from "../functions/tools/erp/test-server.ts";
import { waitUntil } from "../support/client.ts";
import { createTempDirectory } from "../support/workspace.ts";

const toDecimal = (value: number) => ({ __class__: "Decimal", decimal: String(value) });

async function findFreePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as any;
  await once(server.close(), "close");
  return port as number;
}

async function seedDatabase(rpc: any) {
  let context = {};
  const callMethod = (method: string, ...params: unknown[]) => rpc(method, ...params, context);
  const createRecord = async (model: string, values: object) =>
    (await callMethod(`model.${model}.create`, [values]))[0];
  const findRecord = async (model: string, ...clause: unknown[]) =>
    (await callMethod(`model.${model}.search`, [clause], 0, null, null))[0];

  const currency = await createRecord("currency.currency", {
    name: "Euro",
    code: "EUR",
    symbol: "€",
  });
  const company = await createRecord("company.company", {
    party: await createRecord("party.party", { name: "Example" }),
    currency,
  });
  await callMethod("model.res.user.write", [1], { companies: [["add", [company]]], company });
  context = { company };
  const [wizard] = await callMethod("wizard.account.create_chart.create");
  const account_template = await findRecord("account.account.template", "parent", "=", null);
  await callMethod(
    "wizard.account.create_chart.execute",
    wizard,
    { account: { company, account_template } },
    "create_account",
  );
  const findAccount = (name: string) => findRecord("account.account", "name", "=", `Main ${name}`);

  const taxAccount = await findAccount("Tax");
  for (const [name, percent] of Object.entries(TAXES))
    await createRecord("account.tax", {
      name,
      description: name,
      type: "percentage",
      rate: toDecimal(percent / 100),
      invoice_account: taxAccount,
      credit_note_account: taxAccount,
    });
  const account_category = await createRecord("product.category", {
    name: "Goods",
    accounting: true,
    account_expense: await findAccount("Expense"),
  });
  const unit = await findRecord("product.uom", "symbol", "=", "u");
  const party = await createRecord("party.party", {
    name: ALDER,
    account_payable: await findAccount("Payable"),
    addresses: [["create", [{}]]],
  });
  for (const code of ITEMS) {
    const template = await createRecord("product.template", {
      name: code,
      type: "goods",
      default_uom: unit,
      purchasable: true,
      purchase_uom: unit,
      account_category,
      products: [["create", [{ suffix_code: code }]]],
    });
    if (code === "CHR-100")
      await createRecord("purchase.product_supplier", {
        template,
        party,
        currency,
        prices: [["create", [{ quantity: 0, unit_price: toDecimal(179.5) }]]],
      });
  }
  await createRecord("account.invoice.payment_term", {
    name: "30 days",
    lines: [["create", [{ type: "remainder" }]]],
  });
  await callMethod(
    "model.stock.location.write",
    [await findRecord("stock.location", "type", "=", "warehouse")],
    { name: "Dock" },
  );
  const root = await createRecord("analytic_account.account", {
    name: "Cost centres",
    type: "root",
  });
  await createRecord("analytic_account.account", {
    name: "Engineering",
    type: "normal",
    root,
    parent: root,
  });
  return callMethod;
}

export async function startTryton(onStart: (stop: () => void) => void) {
  const directory = await createTempDirectory();
  const origin = `127.0.0.1:${await findFreePort()}`;
  const secret = { username: "admin", password: crypto.randomUUID() };
  await writeFile(
    join(directory, "tryton.conf"),
    `[database]\nuri = sqlite://\npath = ${directory}\n[web]\nlisten = ${origin}\n`,
  );
  await writeFile(join(directory, "erp.sqlite"), "");
  await writeFile(join(directory, "password"), secret.password);
  const databaseArgs = ["-c", "tryton.conf", "-d", "erp"];
  await promisify(execFile)(
    "trytond-admin",
    [
      ...databaseArgs,
      "-u",
      "analytic_purchase",
      "--activate-dependencies",
      "--email",
      "admin@example.com",
      "-p",
    ],
    {
      cwd: directory,
      env: { ...process.env, TRYTONPASSFILE: "password" },
    },
  );
  const server = spawn("trytond", databaseArgs, { cwd: directory, stdio: "ignore" });
  onStart(() => server.kill("SIGKILL"));

  const rpc = createRpcClient(`http://${origin}/erp`, secret);
  await waitUntil(() => rpc("model.res.user.search", [], 0, 1, null, {}), 120);
  const callMethod = await seedDatabase(rpc);
  const proxy = await startFaultProxy(async (request) => {
    const headers = new Headers({ "Content-Type": "application/json" });
    if (request.headers.has("Authorization"))
      headers.set("Authorization", request.headers.get("Authorization")!);
    const response = await fetch(`http://${origin}/erp/`, {
      method: "POST",
      headers,
      body: await request.text(),
    });
    const contentType = response.headers.get("Content-Type") ?? "";
    return new Response(await response.text(), {
      status: response.status,
      headers: { "Content-Type": contentType },
    });
  });

  const findByReference = (reference: string, ...fields: string[]) =>
    callMethod(
      "model.purchase.purchase.search_read",
      [["reference", "=", reference]],
      0,
      null,
      null,
      fields,
    );
  return {
    call: callMethod,
    findByReference,
    injectFault: proxy.injectFault,
    settings: { system: "tryton", url: `${proxy.url}/erp` },
    secret,
    writes: { create: /purchase\.create/, confirm: /purchase\.confirm/ },
    listPurchases: async (reference: string) =>
      (await findByReference(reference, "state", "total_amount")).map(
        ({ state, total_amount }) =>
          `${state.replace("processing", "confirmed")} ${Number(total_amount.decimal).toFixed(2)}`,
      ),
  };
}
