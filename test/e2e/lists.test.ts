// These tests share one stack and run in order, so each sees the lists and rates left by the last.
import {
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
} from "@aws-sdk/client-s3";
import { expect, test } from "@jest/globals";
import {
  buildEcbFiles,
  buildOfacFiles,
  buildUnFiles,
  generatePartyNames,
  usePublisher,
} from "../support/servers/publisher-server.ts";
import { DAY_MS, MINUTE_MS, useStack } from "../support/stack.ts";

const publisher = usePublisher();
const stack = useStack();

const USD_REQUEST = {
  supplier: "alder",
  lines: [{ description: "Calibration", quantity: 1, unitPrice: 100, currency: "USD" }],
};
const getTimestamp = () => new Date(stack.runtime.clock.now()).toISOString();
const getCurrentDate = () => getTimestamp().slice(0, 10);

const publishSettings = (yaml: string, files = {}) =>
  stack.publishWorkspace({
    "countersign.yaml": `company: { name: Example }\ncurrency: EUR\nmirror: ${publisher.url}\n${yaml}`,
    ...files,
  });

/** Advances the clock, and returns the files that the scheduled refresh then requested. */
async function advanceAndRefresh(milliseconds: number) {
  await stack.waitForIdle();
  publisher.requestedPaths = [];
  const refreshFinished = Promise.withResolvers();
  stack.faults.lists = (_, run) => run().finally(() => refreshFinished.resolve(undefined));
  stack.runtime.clock.advanceTime(milliseconds);
  await refreshFinished.promise;
  return publisher.requestedPaths.toSorted();
}

const getFindings = async (id: string) => (await stack.getRequest(id)).verdict.findings;

test("nothing is fetched that the workspace does not name", async () => {
  await publishSettings("sanctions: [blocked-parties.csv]");
  expect(await advanceAndRefresh(15 * MINUTE_MS)).toEqual([]);
});

test("a job is held for a list that was never fetched, and resumes once it is", async () => {
  await publishSettings("sanctions: [un, ofac]\ndailyRates: ecb");
  publisher.files = {
    ...buildOfacFiles(generatePartyNames(10)),
    ...buildEcbFiles(getCurrentDate()),
  };
  expect(await advanceAndRefresh(15 * MINUTE_MS)).toEqual([
    "ALT.CSV",
    "SDN.CSV",
    "ecb.xml",
    "un.xml",
  ]);
  const id = await stack.submitRequest();
  expect((await stack.waitForStatus(id, "held")).reason).toContain(
    "list un has not been downloaded yet",
  );

  Object.assign(publisher.files, buildUnFiles(generatePartyNames(10)));
  expect(await advanceAndRefresh(15 * MINUTE_MS)).toEqual(["un.xml"]);
  expect(await advanceAndRefresh(15 * MINUTE_MS)).toEqual([]);
  await stack.waitForStatus(id, { status: "awaiting-approval", verdict: { outcome: "pass" } });
});

test("a job keeps its rate, and the order step screens against the day's list", async () => {
  const id = await stack.createPendingRequest(USD_REQUEST);
  Object.assign(
    publisher.files,
    buildEcbFiles(getCurrentDate(), "2"),
    buildUnFiles(["Alder Office Supplies", ...generatePartyNames(10)]),
  );
  await advanceAndRefresh(DAY_MS);
  await stack.waitForStatus(await stack.submitRequest(USD_REQUEST), {
    status: "held",
    baseNet: "50.00",
  });

  await stack.approveAllSteps(id);
  const heldRequest = await stack.waitForStatus(id, { status: "held", baseNet: "80.00" });
  expect(heldRequest.reason).toContain("entry 0 on UN");
  expect(await stack.listOrders(id)).toEqual([]);
});

test("bad downloads leave the last good ones, which then go stale", async () => {
  publisher.files = {
    ...buildUnFiles(generatePartyNames(2)),
    ...buildOfacFiles(generatePartyNames(10)),
  };
  await advanceAndRefresh(8 * DAY_MS);
  expect(await advanceAndRefresh(15 * MINUTE_MS)).toEqual([]);
  const id = await stack.submitRequest(USD_REQUEST);
  await stack.waitForStatus(id, "held");
  expect(await getFindings(id)).toMatchObject([
    { code: "no-rate" },
    { code: "sanctions-match" },
    {
      code: "supplier-unverified",
      message: expect.stringMatching(/: the sanctions list un is \d days old\.$/),
    },
    { code: "duplicate" },
  ]);

  Object.assign(
    publisher.files,
    buildUnFiles(generatePartyNames(10)),
    buildEcbFiles(getCurrentDate(), "4"),
  );
  expect(await advanceAndRefresh(60 * MINUTE_MS)).toEqual(["ecb.xml", "un.xml"]);
  await stack.sendCommand("buyer-1", id, "recheck");
  await stack.waitForStatus(id, { status: "awaiting-approval", baseNet: "25.00" });
});

test("a later list version in the workspace is used, and is not downloaded again", async () => {
  const entries = [{ list: "UK", id: "X1", names: ["Alder Office Supplies"] }];
  const savedList = {
    format: 1,
    name: "uk",
    fetchedAt: getTimestamp(),
    day: getCurrentDate(),
    size: 1,
    entries,
  };
  await publishSettings("sanctions: [uk]", { "lists/uk.json": JSON.stringify(savedList) });
  expect(await advanceAndRefresh(15 * MINUTE_MS)).toEqual([]);
  expect((await stack.waitForStatus(await stack.submitRequest(), "held")).reason).toContain(
    "entry X1 on UK",
  );
});

test("the order step holds while a list can't be read", async () => {
  await publishSettings("sanctions: []");
  const id = await stack.createPendingRequest({ lines: [{ sku: "MON-27", quantity: 1 }] });
  publisher.files = { "us.csv": "_id,entity_number,type,name,alt_names,end_date\n1,,,Yew Co,," };
  await publishSettings("sanctions: [us]");

  const s3 = new S3Client({
    endpoint: stack.runtime.endpoint,
    region: "us-east-1",
    credentials: { accessKeyId: "test", secretAccessKey: "test" },
  });
  const Bucket = stack.runtime.template.listResources("AWS::S3::Bucket")[0].id.toLowerCase();
  const listStoredKeys = async () =>
    (await s3.send(new ListObjectsV2Command({ Bucket, Prefix: "lists/" }))).Contents!.map(
      ({ Key }) => Key,
    );
  const initialKeys = await listStoredKeys();
  await advanceAndRefresh(15 * MINUTE_MS);
  const Key = (await listStoredKeys()).find((key) => !initialKeys.includes(key));
  const originalBytes = await (
    await s3.send(new GetObjectCommand({ Bucket, Key }))
  ).Body!.transformToByteArray();
  await s3.send(new PutObjectCommand({ Bucket, Key, Body: originalBytes.slice(0, -1) }));

  await stack.approveAllSteps(id);
  expect((await stack.waitForStatus(id, "held")).reason).toContain("list us can't be read");
  expect(await stack.listOrders(id)).toEqual([]);

  await s3.send(new PutObjectCommand({ Bucket, Key, Body: originalBytes }));
  await advanceAndRefresh(15 * MINUTE_MS);
  await stack.waitForStatus(id, "ordered");
});
