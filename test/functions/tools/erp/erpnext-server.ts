// A fake ERPNext server. It follows frappe/api/v1.py, Document's rules for docstatus and modified,
// the naming series' reuse of a deleted last name, and erpnext/controllers/taxes_and_totals.py.
import { Hono } from "hono";
import { ALDER, ITEMS, roundToCents, startFaultProxy, TAXES } from "./test-server.ts";

function throwRefusal(exc_type: string, message: string, status = 417): never {
  const _server_messages = JSON.stringify([JSON.stringify({ message, indicator: "red" })]);
  throw Object.assign(new Error(message), {
    response: Response.json({ exc_type, _server_messages }, { status }),
  });
}

const sumValues = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

export async function startFakeErpnext() {
  const supplierDefaults = {
    disabled: 0,
    on_hold: 0,
    country: "Ireland",
    default_currency: null,
    email_id: "",
    tax_id: null,
  };
  const tables: Record<string, any[]> = {
    Company: [{ name: "Example" }],
    Country: [{ name: "Ireland", code: "ie" }],
    Supplier: [{ ...supplierDefaults, name: "SUP-1", supplier_name: ALDER }],
    Item: ITEMS.map((name) => ({ name, disabled: 0, is_purchase_item: 1 })),
    "Item Price": [
      {
        name: "p1",
        buying: 1,
        item_code: "CHR-100",
        item_name: "Chair",
        supplier: "SUP-1",
        uom: "Nos",
        price_list_rate: 179.5,
        currency: "EUR",
        valid_from: "2020-01-01",
        valid_upto: null,
      },
    ],
    "Item Tax Template": Object.entries(TAXES).map(([name, tax_rate]) => ({
      name,
      company: "Example",
      disabled: 0,
      taxes: [{ tax_type: "VAT - E", tax_rate }],
    })),
    "Purchase Order": [],
  };
  const orders = tables["Purchase Order"];
  let seriesCounter = 0;
  let clockMs = Date.now();
  const generateTimestamp = () =>
    new Date((clockMs += 1)).toISOString().replace("T", " ").replace("Z", "123");
  const findDocument = (doctype: string, name: string) =>
    tables[doctype].find((row) => row.name === name);
  const getDocument = (doctype: string, name: string) =>
    findDocument(doctype, name) ??
    throwRefusal("DoesNotExistError", `${doctype} ${name} not found`, 404);
  const validateLink = (doctype: string, name: string) =>
    findDocument(doctype, name) ??
    throwRefusal("LinkValidationError", `Could not find <b>${doctype}</b>: ${name}`);

  function insertOrder(order: any) {
    validateLink("Supplier", order.supplier);
    for (const field of ["company", "transaction_date", "currency", "conversion_rate"])
      if (!order[field])
        throwRefusal("MandatoryError", `Value missing for Purchase Order: ${field}`);
    const amounts = order.items.map((item) => {
      validateLink("Item", item.item_code);
      if (!(item.schedule_date >= order.transaction_date))
        throwRefusal("ValidationError", "Reqd by Date cannot be before Transaction Date");
      return roundToCents(roundToCents(item.rate) * item.qty);
    });
    const net_total = roundToCents(sumValues(amounts) - order.discount_amount);
    const taxes = order.taxes.map(({ account_head, rate }) =>
      roundToCents(
        sumValues(
          order.items.map((item, index) => {
            const templateTax = findDocument(
              "Item Tax Template",
              item.item_tax_template,
            )?.taxes.find((tax) => tax.tax_type === account_head);
            return (
              (roundToCents((amounts[index] * net_total) / sumValues(amounts)) *
                (templateTax?.tax_rate ?? rate)) /
              100
            );
          }),
        ),
      ),
    );
    const creation = generateTimestamp();
    orders.push({
      ...order,
      name: `PUR-ORD-${(seriesCounter += 1)}`,
      creation,
      modified: creation,
      docstatus: 0,
      net_total,
      grand_total: roundToCents(net_total + sumValues(taxes)),
    });
    return orders.at(-1);
  }

  const app = new Hono().basePath("/api/resource");
  app.onError((error: any) => error.response ?? new Response(error.stack, { status: 500 }));
  app.use(async (c, next) =>
    c.req.header("Authorization") === "token key:secret"
      ? next()
      : c.json({ exc_type: "AuthenticationError" }, 401),
  );
  app.get("/:doctype", (c) => {
    const {
      fields = '["name"]',
      filters = "[]",
      limit_start = 0,
      limit_page_length = 20,
    } = c.req.query();
    const rows = tables[c.req.param("doctype")]
      .filter((row) =>
        JSON.parse(filters).every(([field, operator, value]) =>
          operator === "is" ? row[field] : row[field] === value,
        ),
      )
      .slice(Number(limit_start), Number(limit_start) + Number(limit_page_length));
    return c.json({
      data: rows.map((row) =>
        Object.fromEntries(JSON.parse(fields).map((field) => [field, row[field]])),
      ),
    });
  });
  app.get("/:doctype/:name", (c) =>
    c.json({ data: getDocument(c.req.param("doctype"), c.req.param("name")) }),
  );
  app.post("/:doctype", async (c) => c.json({ data: insertOrder(await c.req.json()) }));
  app.put("/:doctype/:name", async (c) => {
    const { docstatus, modified } = await c.req.json();
    const order = getDocument("Purchase Order", c.req.param("name"));
    if (modified && modified !== order.modified)
      throwRefusal("TimestampMismatchError", "Document has been modified after you have opened it");
    if (order.docstatus === 2) throwRefusal("ValidationError", "Cannot edit cancelled document");
    if (docstatus - order.docstatus === 2)
      throwRefusal(
        "DocstatusTransitionError",
        "Cannot change docstatus from 0 (Draft) to 2 (Cancelled)",
      );
    if (docstatus === 2 && order.isBilled)
      throwRefusal(
        "LinkExistsError",
        'It is linked with <a href="/app/pi/1">Purchase Invoice 1</a>',
      );
    if (docstatus === 1 && server.refusesToConfirm)
      throwRefusal("BudgetError", server.refusesToConfirm);
    return c.json({ data: Object.assign(order, { docstatus, modified: generateTimestamp() }) });
  });
  app.delete("/:doctype/:name", (c) => {
    const order = getDocument("Purchase Order", c.req.param("name"));
    if (order.docstatus === 1)
      throwRefusal("ValidationError", "Submitted Record cannot be deleted.");
    orders.splice(orders.indexOf(order), 1);
    if (order.name === `PUR-ORD-${seriesCounter}`) seriesCounter -= 1;
    return c.json({ data: "ok" }, 202);
  });

  const { url, injectFault } = await startFaultProxy(app.fetch);
  const findByReference = (reference: string) =>
    orders.filter((order) => order.order_confirmation_no === reference);
  const server = {
    injectFault,
    tables,
    findByReference,
    refusesToConfirm: "",
    settings: { system: "erpnext", url },
    secret: { apiKey: "key", apiSecret: "secret" },
    writes: { create: /^POST/, confirm: /"docstatus":1/ },
    listPurchases: async (reference: string) =>
      findByReference(reference).map(
        (order) =>
          `${["draft", "confirmed", "cancelled"][order.docstatus]} ${order.grand_total.toFixed(2)}`,
      ),
    lock: (reference: string) => void (findByReference(reference)[0].isBilled = true),
  };
  return server;
}
