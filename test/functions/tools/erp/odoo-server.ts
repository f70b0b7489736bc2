// A fake server for Odoo 19's JSON-2 API. It follows addons/purchase/models/purchase_order.py and
// purchase_order_line.py, with prices rounded to two decimal places.
import { Hono } from "hono";
import { ALDER, ITEMS, roundToCents, startFaultProxy, TAXES } from "./test-server.ts";

const throwUserError = (message: string) => {
  throw Object.assign(new Error(message), { name: "odoo.exceptions.UserError" });
};

const OPERATORS = {
  "=": (fieldValue, value) => fieldValue === value,
  ">": (fieldValue, value) => fieldValue > value,
  in: (fieldValue, values) => values.includes(fieldValue),
};

export async function startFakeOdoo() {
  const units = [1, "Units"];
  const tables: Record<string, any[]> = {
    "res.company": [{ id: 1, name: "Example" }],
    "res.currency": [{ id: 1, name: "EUR" }],
    "res.partner": [{ id: 7, name: ALDER, active: true, supplier_rank: 1, country_code: "IE" }],
    "product.product": ITEMS.map((code, index) => ({
      id: index + 1,
      default_code: code,
      name: "Chair",
      purchase_ok: true,
      product_tmpl_id: [index + 11, code],
      uom_id: units,
    })),
    "product.supplierinfo": [
      {
        id: 1,
        partner_id: [7, ALDER],
        product_tmpl_id: [11, "Chair"],
        product_uom_id: units,
        currency_id: [1, "EUR"],
        price: 179.5,
        discount: 0,
        min_qty: 1,
      },
    ],
    "account.tax": Object.entries(TAXES).map(([name, amount], id) => ({
      id,
      name,
      amount,
      amount_type: "percent",
      type_tax_use: "purchase",
    })),
    "account.analytic.account": [{ id: 4, name: "Engineering" }],
    "account.payment.term": [{ id: 5, name: "30 days" }],
    "stock.warehouse": [{ id: 1, name: "Dock", in_type_id: [6, "Receipts"] }],
    "purchase.order": [],
  };
  const orders = tables["purchase.order"];
  let lastOrderId = 0;

  function createOrder(values: any) {
    const lines = values.order_line.map(([, , line]) => {
      const net = line.product_qty * roundToCents(line.price_unit) * (1 - line.discount / 100);
      const rate = line.tax_ids[0][2].reduce(
        (sum, id) => sum + tables["account.tax"][id].amount,
        0,
      );
      return { net: roundToCents(net), tax: (roundToCents(net) * rate) / 100 };
    });
    const sumField = (field: string) =>
      roundToCents(lines.reduce((subtotal, line) => subtotal + line[field], 0));
    const id = (lastOrderId += 1);
    orders.push({
      ...values,
      id,
      name: `P0000${id}`,
      state: "draft",
      currency_id: [1, "EUR"],
      amount_untaxed: sumField("net"),
      amount_total: sumField("net") + sumField("tax"),
    });
    return id;
  }

  const actions = {
    button_confirm(order) {
      if (["draft", "sent"].includes(order.state))
        order.state = server.needsApproval ? "to approve" : "purchase";
      return true;
    },
    button_cancel(order) {
      if (order.locked)
        throwUserError(
          `Unable to cancel purchase order(s): ${order.name}. You must first unlock them.`,
        );
      order.state = "cancel";
      return null;
    },
    unlink(order) {
      if (order.state !== "cancel")
        throwUserError("In order to delete a purchase order, you must cancel it first.");
      return Boolean(orders.splice(orders.indexOf(order), 1));
    },
  };

  const app = new Hono();
  app.onError(({ name, message }, c) =>
    c.json({ name, message, arguments: [message] }, name.startsWith("odoo") ? 422 : 500),
  );
  app.post("/json/2/:model/:method", async (c) => {
    if (c.req.header("Authorization") !== "bearer key")
      return c.json({ name: "werkzeug.exceptions.Unauthorized", message: "Invalid apikey" }, 401);
    const { model, method } = c.req.param();
    const { domain, fields, offset, limit, ids, vals_list } = await c.req.json();
    if (method === "create") return c.json(vals_list.map(createOrder));
    if (method !== "search_read") {
      const order = orders.find(({ id }) => id === ids[0]);
      return order
        ? c.json(actions[method](order))
        : c.json(
            {
              name: "odoo.exceptions.MissingError",
              message: "Record does not exist or has been deleted.",
            },
            404,
          );
    }
    const rows = tables[model].filter((row) =>
      domain.every(([field, operator, value]) => OPERATORS[operator](row[field] ?? false, value)),
    );
    return c.json(
      rows
        .slice(offset, offset + limit)
        .map((row) => Object.fromEntries(fields.map((field) => [field, row[field] ?? false]))),
    );
  });

  const { url, injectFault } = await startFaultProxy(app.fetch);
  const findByReference = (reference: string) =>
    orders.filter(({ origin }) => origin === reference);
  const states = { purchase: "confirmed", cancel: "cancelled" };
  const server = {
    injectFault,
    findByReference,
    needsApproval: false,
    settings: { system: "odoo", url },
    secret: { apiKey: "key" },
    writes: { create: /order\/create/, confirm: /button_confirm/ },
    listPurchases: async (reference: string) =>
      findByReference(reference).map(
        ({ state, amount_total }) => `${states[state] ?? state} ${amount_total.toFixed(2)}`,
      ),
    lock: (reference: string) => void (findByReference(reference)[0].locked = true),
  };
  return server;
}
