import { generateKeyPairSync, sign } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { S3 } from "@aws-sdk/client-s3";
import { DynamoDBDocument } from "@aws-sdk/lib-dynamodb";
import { beforeAll, expect, test } from "@jest/globals";
import { unzipSync, zipSync } from "fflate";
import { checkHistory } from "../../cli/audit/history.ts";
import { checkOrderDownload } from "../../cli/audit/order.ts";
import { computeDigest, toCanonicalJson } from "../../contracts/digest.ts";
import { runCli } from "../support/cli-process.ts";
import { getAwsConfig } from "../support/faults.ts";
import { buildPricedRequest } from "../support/harness.ts";
import { useStack } from "../support/stack.ts";
import { createLargeQuote, postFile } from "../support/uploads.ts";
import { createTempDirectory } from "../support/workspace.ts";

const stack = useStack();
const exportHistory = (id: string) => stack.getJson(`/requests/${id}/audit`);
const forgerKeyPair = generateKeyPairSync("rsa", { modulusLength: 2048 });

let orderedHistory, pendingHistory, publicKey: string;
beforeAll(async () => {
  const id = await stack.createPendingRequest();
  pendingHistory = await exportHistory(id);
  await stack.approveAllSteps(id);
  await stack.waitForStatus(id, "ordered");
  orderedHistory = await exportHistory(id);
  publicKey = (await stack.getJson("/audit/key")).publicKey;
});

const listProblemCodes = (history) =>
  checkHistory(history, publicKey).faults.map(({ code }) => code);
const withRecords = (records, history = orderedHistory) => ({ ...history, records });
const createForgery = (records) =>
  JSON.parse(
    JSON.stringify(records).replaceAll("buyer-1", "buyer-2").replaceAll("189.00", "18.90"),
  );

function recomputeChain(records) {
  let previous: string | null = null;
  return records.map(({ hash, ...record }, seq) => {
    const linkedRecord = { ...record, seq, previous };
    previous = computeDigest(linkedRecord);
    return { ...linkedRecord, hash: previous };
  });
}

test("an export is intact, and says whether the request had finished", () => {
  expect(checkHistory(orderedHistory, publicKey)).toMatchObject({ intact: true, finished: true });
  expect(checkHistory(pendingHistory, publicKey)).toMatchObject({ intact: true, finished: false });
  expect(recomputeChain(orderedHistory.records)).toEqual(orderedHistory.records);
});

test("any single altered, removed, moved or repeated record is detected", () => {
  const { records } = orderedHistory;
  for (const [seq, record] of records.entries()) {
    const isLast = seq === records.length - 1;
    const { hash, ...backdatedRecord } = { ...record, at: "2020-01-01T00:00:00.000Z" };
    const rehashedRecord = { ...backdatedRecord, hash: computeDigest(backdatedRecord) };
    const reorderedRecords = records
      .toSpliced(seq, 1)
      .toSpliced((seq + 1) % records.length, 0, record);
    expect(listProblemCodes(withRecords(records.with(seq, { ...backdatedRecord, hash })))).toEqual([
      "altered",
    ]);
    expect(listProblemCodes(withRecords(records.with(seq, rehashedRecord)))).toEqual([
      isLast ? "unsigned" : "altered",
    ]);
    expect(listProblemCodes(withRecords(records.toSpliced(seq, 1)))).toEqual([
      isLast ? "unsigned" : "removed",
    ]);
    expect(listProblemCodes(withRecords(reorderedRecords))).toContain("reordered");
    expect(listProblemCodes(withRecords(records.toSpliced(seq, 0, record)))).toEqual(["reordered"]);
  }
  expect(listProblemCodes({ ...orderedHistory, job: "another" })).toContain("altered");
});

test("an export truncated at any record is detected, finished or not", () => {
  for (const history of [orderedHistory, pendingHistory]) {
    for (const length of history.records.keys())
      expect(listProblemCodes(withRecords(history.records.slice(0, length), history))).toEqual([
        "unsigned",
      ]);
  }
});

test("a recomputed chain is detected, even if another key signs it", () => {
  const records = recomputeChain(createForgery(orderedHistory.records));
  const signature = sign("sha256", Buffer.from(records.at(-1).hash), forgerKeyPair.privateKey);
  const resignedHistory = { ...withRecords(records), signature: signature.toString("base64") };
  const forgerPublicKey = forgerKeyPair.publicKey.export({ type: "spki", format: "pem" });
  expect(listProblemCodes(withRecords(records))).toEqual(["unsigned"]);
  expect(checkHistory(resignedHistory, forgerPublicKey).intact).toBe(true);
  expect(listProblemCodes(resignedHistory)).toEqual(["unsigned"]);
});

test("the command exports, and verifies with no server, by the key from login or a file", async () => {
  const directory = await createTempDirectory();
  const runCommand = (...args: string[]) => runCli(args, { XDG_CONFIG_HOME: directory });
  const [file, alteredPath, embeddedKeyPath, keyPath] = [
    "a.json",
    "b.json",
    "c.json",
    "key.pem",
  ].map((name) => join(directory, name));
  await runCommand("login", "--url", stack.url, "--as", "auditor");
  await runCommand("audit", "export", orderedHistory.job, "--out", file);
  expect(JSON.parse(await readFile(file, "utf8"))).toEqual(orderedHistory);
  await writeFile(keyPath, (await runCommand("audit", "key")).stdout);
  await writeFile(alteredPath, JSON.stringify(createForgery(orderedHistory)));
  await writeFile(embeddedKeyPath, JSON.stringify({ ...orderedHistory, publicKey }));

  stack.faults.api = () => Promise.reject(new Error("Down"));
  const results = await Promise.all([
    runCommand("audit", "verify", file),
    runCli(["audit", "verify", alteredPath, "--key", keyPath, "--json"], {
      XDG_CONFIG_HOME: join(directory, "never-logged-in"),
    }),
    runCommand("audit", "verify", embeddedKeyPath),
  ]);
  expect(results).toMatchObject([
    { code: 0, stdout: expect.stringContaining("is intact") },
    { code: 1, stdout: expect.stringContaining('"code": "altered"') },
    { code: 2, stderr: expect.stringContaining("publicKey is not a known field") },
  ]);
});

test("an order's audit archive contains its signed revision and large original file, and any change is detected", async () => {
  const quote = await createLargeQuote();
  const { body: form } = await stack.callApi("requester", "POST", "/uploads", {});
  await postFile(form, new File([quote], "quote.pdf"));
  const { id } = (await stack.callApi("requester", "POST", `/uploads/${form.id}/submit`, {})).body;
  await stack.approveAllSteps(id);
  const [{ number }] = (await stack.waitForStatus(id, "ordered")).orders;
  await stack.sendCommand("requester", id, "amend", buildPricedRequest(5));
  await stack.waitForStatus(id, "awaiting-approval");
  expect((await stack.callApi("deputy", "GET", `/orders/${number}/audit`)).status).toBe(403);

  const archivePath = join(await createTempDirectory(), "order.zip");
  const env = { COUNTERSIGN_URL: stack.url, COUNTERSIGN_TOKEN: await stack.getToken("requester") };
  await runCli(["audit", "download", number, "--out", archivePath], env);
  const { "original/quote.pdf": original, ...parts } = unzipSync(await readFile(archivePath));
  const parsePart = (name: string) => JSON.parse(Buffer.from(parts[name]).toString());
  expect(quote.equals(original)).toBe(true);
  expect(parsePart("draft.json").net).toBe("960.00");
  expect(parsePart("screening.json").lists).toMatchObject([{ name: "blocked-parties.csv" }]);
  expect(parsePart("rules.json").approvals).toHaveLength(3);
  expect(Buffer.concat(Object.values(parts)).toString()).not.toContain("@example.com");

  const listProblems = (files) =>
    checkOrderDownload(
      { name: archivePath, bytes: zipSync(files, { level: 0 }) },
      publicKey,
    ).faults.map(({ message }) => message);
  const allFiles = { ...parts, "original/quote.pdf": original };
  expect(listProblems(allFiles)).toEqual([]);
  expect(listProblems(parts)).toEqual(["original/quote.pdf is missing."]);
  for (const name of ["draft.json", "rules.json", "original/quote.pdf", "extra.json"]) {
    expect(listProblems({ ...allFiles, [name]: Buffer.from("{}") })).toEqual([
      `${name} is not what the history names.`,
    ]);
  }
  const history = Buffer.from(JSON.stringify(createForgery(parsePart("history.json"))));
  expect(listProblems({ ...allFiles, "history.json": history })[0]).toContain(
    "does not match its hash",
  );
});

test("the audit archive is complete after the tasks' inputs and outputs have expired", async () => {
  const id = await stack.submitRequest({
    lines: Array.from({ length: 300 }, () => buildPricedRequest(1).lines[0]),
  });
  await stack.approveAllSteps(id);
  const [{ number }] = (await stack.waitForStatus(id, "ordered")).orders;

  const s3 = new S3(getAwsConfig(stack));
  const Bucket = stack.runtime.template.listResources("AWS::S3::Bucket")[0].id.toLowerCase();
  const { Contents = [] } = await s3.listObjectsV2({ Bucket, Prefix: "tasks/" });
  expect(Contents).not.toEqual([]);
  for (const { Key } of Contents) await s3.deleteObject({ Bucket, Key });

  const { url } = await stack.getJson(`/orders/${number}/audit`);
  const bytes = new Uint8Array(await (await fetch(url)).arrayBuffer());
  expect(checkOrderDownload({ name: "order.zip", bytes }, publicKey).faults).toEqual([]);
  expect(JSON.parse(Buffer.from(unzipSync(bytes)["draft.json"]).toString()).lines).toHaveLength(
    300,
  );
});

test("a history is exported only to those who may see the request", async () => {
  expect(
    (await stack.callApi("requester", "GET", `/requests/${orderedHistory.job}/audit`)).status,
  ).toBe(200);
  expect(
    (await stack.callApi("deputy", "GET", `/requests/${orderedHistory.job}/audit`)).status,
  ).toBe(403);
  expect((await stack.callApi("auditor", "GET", "/requests/none/audit")).status).toBe(404);
});

function openHistoryTable() {
  const tables = stack.runtime.template.listResources("AWS::DynamoDB::Table");
  const TableName = tables.find(({ id }) => id.startsWith("Storeshistory"))?.id;
  return { TableName, dynamo: DynamoDBDocument.from(new DynamoDB(getAwsConfig(stack))) };
}

/** Cancels job `id` so that the orchestrator runs, and returns the error message that it throws. */
async function captureOrchestratorError(id: string) {
  const errorMessage = Promise.withResolvers<string>();
  stack.faults.orchestrator = (event, runCommand) =>
    runCommand().catch((error) => {
      if (event.job === id) errorMessage.resolve(error.message);
      throw error;
    });
  expect((await stack.sendCommand("requester", id, "cancel")).status).toBe(200);
  return errorMessage.promise;
}

test("a history whose last record was deleted is neither exported nor appended to", async () => {
  const { TableName, dynamo } = openHistoryTable();
  const id = await stack.createPendingRequest();
  await stack.waitForIdle();
  const { records } = await exportHistory(id);
  await dynamo.delete({ TableName, Key: { job: id, seq: records.length - 1 } });
  expect(await captureOrchestratorError(id)).toContain("shorter than its summary");
  expect(await exportHistory(id)).toMatchObject({
    status: 409,
    detail: expect.stringContaining("cut short"),
  });
});

test("the orchestrator rejects a chain that was recomputed in the table", async () => {
  const { TableName, dynamo } = openHistoryTable();
  const id = await stack.createPendingRequest();
  const { records, signature } = await exportHistory(id);
  for (const { hash, ...record } of recomputeChain(createForgery(records))) {
    const row = { format: 1, job: id, seq: record.seq, hash, json: toCanonicalJson(record) };
    await dynamo.put({ TableName, Item: { ...row, signature: Buffer.from(signature, "base64") } });
  }
  expect(await captureOrchestratorError(id)).toContain("is not signed");
  expect(listProblemCodes(await exportHistory(id))).toEqual(["unsigned"]);
});
