import { readFile, writeFile } from "node:fs/promises";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { Template } from "../../infra/local/template.ts";
import { useStack } from "../support/stack.ts";
import { createTempDirectory } from "../support/workspace.ts";

const stack = useStack();

/** `fetch` does not let a caller set Host. */
const fetchStatus = (url: string, headers: object) =>
  new Promise((resolve, reject) => {
    request(url, { headers: { ...headers } }, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });

test("a foreign Host or Origin is refused, by the site and by the emulators", async () => {
  const foreignHeaders = [
    { Host: "rebound.example" },
    { Origin: "https://page.example" },
    { Origin: "null" },
    { Origin: "http://127.0.0.1:1" },
  ];
  for (const url of [`${stack.url}/local/mail`, `${stack.url}/v1/orders`, stack.runtime.endpoint]) {
    expect(await Promise.all(foreignHeaders.map((headers) => fetchStatus(url, headers)))).toEqual([
      403, 403, 403, 403,
    ]);
  }
  const allowedHeaders = [
    {},
    { Origin: stack.url },
    { Host: new URL(stack.url).host.replace("127.0.0.1", "localhost") },
  ];
  expect(
    await Promise.all(
      allowedHeaders.map((headers) => fetchStatus(`${stack.url}/local/mail`, headers)),
    ),
  ).toEqual([200, 200, 200]);
});

test("a tampered token, an expired token and a removed user's token are rejected", async () => {
  const fetchStatusWithToken = async (token: string) =>
    fetchStatus(`${stack.url}/v1/orders`, { Authorization: `Bearer ${token}` });
  const [auditor, owner] = await Promise.all(["auditor", "owner"].map(stack.getToken));
  const [header, , signature] = auditor.split(".");
  expect(await fetchStatusWithToken(auditor)).toBe(200);
  expect(await fetchStatusWithToken([header, owner.split(".")[1], signature].join("."))).toBe(401);

  await stack.publishWorkspace({ "people.csv": (text) => text.replace(/^auditor.*\n/m, "") });
  expect(await fetchStatusWithToken(auditor)).toBe(403);
  await stack.waitForIdle();
  stack.runtime.clock.advanceTime(9 * 3_600_000);
  expect(await fetchStatusWithToken(owner)).toBe(401);
});

test("an unsupported resource fails at start-up with its type and id", async () => {
  const file = "Countersign.template.json";
  const template = JSON.parse(await readFile(join(process.env.ASSEMBLY as string, file), "utf8"));
  template.Resources.Feed = { Type: "AWS::Kinesis::Stream" };
  const directory = await createTempDirectory();
  await writeFile(join(directory, file), JSON.stringify(template));
  expect(() => new Template(directory, { site: "", aws: "" })).toThrow(
    "AWS::Kinesis::Stream (Feed)",
  );
});
