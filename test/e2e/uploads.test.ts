import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "@jest/globals";
import { computeSha256 } from "../../contracts/digest.ts";
import { runCli } from "../support/cli-process.ts";
import { DAY_MS, MINUTE_MS, useStack } from "../support/stack.ts";
import { createLargeQuote, MEGABYTE, postFile } from "../support/uploads.ts";
import { appendLine, createTempDirectory } from "../support/workspace.ts";

const stack = useStack({
  "people.csv": appendLine("outsider,Other Employee,outsider@example.com,,owner,OPS,,,"),
});

let quote: Buffer<ArrayBuffer>;
beforeAll(async () => {
  quote = await createLargeQuote();
});

const createListFile = (content = "sku;qty\nDCK-TB4;3\n", name = "list.csv") =>
  new File([content], name);
const startUpload = async (person = "requester") =>
  (await stack.callApi(person, "POST", "/uploads")).body;
const submitUpload = (id: string, body = {}, person = "requester") =>
  stack.callApi(person, "POST", `/uploads/${encodeURIComponent(id)}/submit`, body);

async function uploadFile(file = createListFile()) {
  const upload = await startUpload();
  expect((await postFile(upload, file)).status).toBe(204);
  return upload;
}

async function fetchPage(path: string, form?: Record<string, string>, person = "requester") {
  const response = await fetch(new URL(path, stack.url), {
    headers: { Cookie: `session=${await stack.getToken(person)}`, Origin: stack.url },
    redirect: "manual",
    ...(form && { method: "POST", body: new URLSearchParams(form) }),
  });
  const body = await response.text();
  const hiddenInputs = body.matchAll(/type="hidden" name="(?!next)(.*?)" value="(.*?)"/g);
  return {
    status: response.status,
    location: response.headers.get("Location")!,
    body,
    url: /action="(http.*?)"/.exec(body)?.[1] ?? "",
    fields: Object.fromEntries(hiddenInputs.map(([, name, value]) => [name, value])),
  };
}

test("a PDF of nearly 10 MB is one request, and is downloaded unchanged, never inline", async () => {
  expect(quote.length / MEGABYTE).toBeCloseTo(9.9, 1);
  const name = "Büro's 100% +$& (final).pdf";
  const upload = await uploadFile(new File([quote], name));
  const { status, body } = await submitUpload(upload.id, { costCentre: "OPS" });
  expect(status).toBe(202);
  const { budget } = await stack.waitForStatus(body.id, "awaiting-approval");
  expect(budget).toMatchObject([{ costCentre: "OPS", amount: "960.00" }]);
  expect((await submitUpload(upload.id, { costCentre: "OPS" })).body).toEqual(body);

  const fileLink = await stack.getJson(`/requests/${body.id}/file`, "buyer-1");
  expect(fileLink.name).toBe(name);
  const response = await fetch(fileLink.url);
  expect(computeSha256(await response.bytes())).toBe(computeSha256(quote));
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition":
      "attachment; filename*=UTF-8''B%C3%BCro%27s%20100%25%20%2B%24%26%20%28final%29.pdf",
  });
  expect((await fetch(fileLink.url.replace("attachment", "inline"))).status).toBe(403);
});

test("the command uploads a large file automatically, and reports the size limit", async () => {
  const env = {
    XDG_CONFIG_HOME: await createTempDirectory(),
    COUNTERSIGN_URL: stack.url,
    COUNTERSIGN_TOKEN: await stack.getToken("requester"),
  };
  async function submitFile(name: string, bytes: Buffer) {
    const path = join(env.XDG_CONFIG_HOME, name);
    await writeFile(path, bytes);
    return runCli(["submit", path, "--json", "--cost-centre", "OPS"], env);
  }
  const [acceptedResult, rejectedResult] = await Promise.all([
    submitFile("quote.pdf", quote),
    submitFile("more.pdf", Buffer.alloc(10 * MEGABYTE + 1)),
  ]);
  expect(JSON.parse(acceptedResult.stdout).budget).toMatchObject([
    { costCentre: "OPS", amount: "960.00" },
  ]);
  expect(rejectedResult).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("limit of 10 MB"),
  });
});

test("S3 accepts a file at the limit, and rejects one byte more", async () => {
  await uploadFile(new File([Buffer.alloc(10 * MEGABYTE)], "full.pdf"));
  const upload = await startUpload();
  const response = await postFile(upload, new File([Buffer.alloc(10 * MEGABYTE + 1)], "more.pdf"));
  expect(await response.text()).toMatch(/EntityTooLarge.*10485760/);
  expect((await submitUpload(upload.id)).status).toBe(404);
});

test("nobody else can submit, read, replace or download a person's file", async () => {
  const upload = await uploadFile();
  for (const person of ["outsider", "owner"]) {
    expect((await submitUpload(upload.id, {}, person)).status).toBe(404);
    expect((await fetchPage(`/new/file/${upload.id}`, undefined, person)).status).toBe(404);
  }
  const { url, fields } = await startUpload("outsider");
  const Policy = btoa(atob(fields.Policy).replace(/uploads\/\w+\//, "uploads/"));
  for (const overrides of [
    { key: upload.fields.key },
    { key: upload.fields.key, Policy },
    { acl: "x" },
  ])
    expect(
      (await postFile({ url, fields: { ...fields, ...overrides } }, createListFile())).status,
    ).toBe(403);

  const { id } = (await submitUpload(upload.id)).body;
  expect((await stack.callApi("outsider", "GET", `/requests/${id}/file`)).status).toBe(403);
  expect((await fetchPage(`/requests/${id}/file`, undefined, "outsider")).status).toBe(403);
  const { location } = await fetchPage(`/requests/${id}/file`);
  expect(await (await fetch(location)).text()).toBe(await createListFile().text());
});

test("locally, a cross-origin page cannot upload, and no page has other access to S3", async () => {
  const upload = await uploadFile();
  for (const Origin of ["https://page.example", "null"])
    expect((await postFile(upload, createListFile(), { Origin })).status).toBe(403);
  const objectUrl = `${upload.url}/${upload.fields.key.replace("${filename}", "list.csv")}`;
  const responses = await Promise.all([
    fetch(`${upload.url}?list-type=2`),
    fetch(objectUrl),
    fetch(objectUrl, { method: "PUT" }),
    fetch(objectUrl, { method: "DELETE" }),
  ]);
  expect(responses.map(({ status }) => status)).toEqual([403, 403, 403, 403]);
});

describe("in the console", () => {
  const chooseFile = async (file: File, form?) =>
    (await postFile(form ?? (await fetchPage("/new/file")), file)).headers.get("Location")!;
  const countRequests = async () => (await stack.getJson("/requests?list=all")).items.length;

  test("only the file that was shown is sent, and only by a POST", async () => {
    await stack.waitForIdle();
    const initialCount = await countRequests();
    const form = await fetchPage("/new/file");
    const previewUrl = await chooseFile(createListFile("description;qty\n<b>Dock</b>;1\n"), form);
    const firstPreview = await fetchPage(previewUrl);
    expect(firstPreview.body).toContain("&lt;b&gt;Dock");

    await chooseFile(createListFile(), form);
    const secondPreview = await fetchPage(previewUrl, firstPreview.fields);
    expect(secondPreview).toMatchObject({ status: 409, body: expect.stringContaining("DCK-TB4") });
    await stack.waitForIdle();
    expect(await countRequests()).toBe(initialCount);

    const confirmUpload = () =>
      fetchPage(previewUrl, { ...secondPreview.fields, costCentre: "OPS" });
    const [{ location }, repeatResponse] = await Promise.all([confirmUpload(), confirmUpload()]);
    expect(repeatResponse.location).toBe(location);
    const { budget } = await stack.waitForStatus(location.split("/").at(-1)!, "awaiting-approval");
    expect(budget).toMatchObject([{ costCentre: "OPS", amount: "645.00" }]);
    expect((await fetchPage(location)).body).toContain("list.csv");
  });

  test("a file that can't be read is named, above a new form", async () => {
    const { status, body, url } = await fetchPage(await chooseFile(createListFile("")));
    expect([status, url]).toEqual([400, (await startUpload()).url]);
    expect(body).toContain("list.csv is empty");
  });
});

test("a link lasts a minute, a form an hour, an upload a day, and a request's file stays", async () => {
  const [submittedUpload, pendingUpload] = [await uploadFile(), await uploadFile()];
  const { id } = (await submitUpload(submittedUpload.id)).body;
  const getDownloadUrl = async () => (await stack.getJson(`/requests/${id}/file`)).url;
  const earlyUrl = await getDownloadUrl();
  await stack.waitForStatus(id, "awaiting-approval");
  async function advanceClock(milliseconds: number) {
    await stack.waitForIdle();
    stack.runtime.clock.advanceTime(milliseconds);
    await stack.waitForIdle();
  }
  await advanceClock(2 * MINUTE_MS);
  expect((await fetch(earlyUrl)).status).toBe(403);
  await advanceClock(DAY_MS - 10 * MINUTE_MS);
  expect((await postFile(pendingUpload, createListFile())).status).toBe(403);
  expect((await fetchPage(`/new/file/${pendingUpload.id}`)).status).toBe(200);
  await advanceClock(10 * MINUTE_MS);
  expect((await submitUpload(pendingUpload.id)).status).toBe(404);
  expect((await fetch(await getDownloadUrl())).status).toBe(200);
});

test("on AWS, the bucket deletes uploads and their old versions", () => {
  const [{ properties }] = stack.runtime.template.listResources<any>("AWS::S3::Bucket");
  expect(properties.LifecycleConfiguration.Rules).toContainEqual({
    Prefix: "uploads/",
    Status: "Enabled",
    ExpirationInDays: 1,
    NoncurrentVersionExpiration: { NoncurrentDays: 1 },
  });
});
