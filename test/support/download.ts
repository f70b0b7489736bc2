import type { Client } from "./client.ts";

/** Downloads `path`, which is relative to /v1, as `person`. */
export async function downloadFile(client: Client, path: string, person = "auditor") {
  const response = await fetch(`${client.url}/v1${path}`, {
    headers: { Authorization: `Bearer ${await client.getToken(person)}` },
  });
  const { status, headers } = response;
  const [type] = String(headers.get("Content-Type")).split(";");
  return { status, headers, type, bytes: Buffer.from(await response.arrayBuffer()) };
}
