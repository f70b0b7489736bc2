// Usage: node serve.ts supplier.json
// The server listens on loopback only. Run it behind a TLS 1.3 proxy at the configured `url`.
import { readFile } from "node:fs/promises";
import { serve } from "@hono/node-server";
import * as z from "zod";
import { createSupplierAgent } from "./agent.ts";

const Settings = z.strictObject({
  name: z.string(),
  url: z.url(),
  port: z.int(),
  prices: z.string(),
  keyFile: z.string(),
  clients: z.record(z.string(), z.string().min(16)),
});

const [settingsPath = "supplier.json"] = process.argv.slice(2);
const { port, keyFile, ...supplier } = Settings.parse(
  JSON.parse(await readFile(settingsPath, "utf8")),
);
const { fetch } = await createSupplierAgent({
  ...supplier,
  privateKey: await readFile(keyFile, "utf8"),
});
serve({ fetch, port, hostname: "127.0.0.1" }, () => console.log(`Quoting on port ${port}`));
