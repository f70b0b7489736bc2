import { expect, test } from "@jest/globals";
import Big from "big.js";
import * as fc from "fast-check";
import { Settings } from "../../../../contracts/workspace/workspace.ts";
import { downloadFeed } from "../../../../lib/application/feeds/download.ts";
import { getExchangeRate } from "../../../../lib/values/money.ts";
import {
  buildEcbFiles,
  buildOfacFiles,
  buildUnFiles,
  generatePartyNames,
  usePublisher,
} from "../../../support/servers/publisher-server.ts";

const publisher = usePublisher();
const now = "2035-06-04T09:00:00.000Z";

function serveAndDownload(feed, files, last?, shrank?) {
  publisher.files = files;
  return downloadFeed(feed, { now, settings: { mirror: `${publisher.url}/`, shrank }, last });
}

test("OFAC's two files are combined into one list, and redirects are followed", async () => {
  const { "SDN.CSV": sdnFile, ...aliases } = buildOfacFiles(["LARCHMERE LTD"]);
  const redirect = (response) => response.writeHead(302, { Location: "/moved" }).end();
  expect(
    await serveAndDownload("ofac", { ...aliases, "SDN.CSV": redirect, moved: sdnFile }),
  ).toMatchObject({
    day: "2035-06-04",
    size: 1,
    entries: [{ list: "OFAC", names: ["LARCHMERE LTD", "LARCH LINES"] }],
  });
});

const COMPLETE_XML = buildUnFiles(generatePartyNames(20))["un.xml"];
const dropConnection = (response) => {
  response.writeHead(200, { "Content-Length": COMPLETE_XML.length + 1 });
  response.write(COMPLETE_XML, () => response.destroy());
};

test.each([
  ["an error", undefined, "HTTP 503"],
  ["a dropped connection", dropConnection, "could not be downloaded"],
  ["nothing", "", "is empty"],
  ["a cut file", COMPLETE_XML.slice(0, -30), "cut short"],
  ["an error page", "<html>Back soon</html>", "not a known sanctions list"],
  ["some other table of names", `name\n${generatePartyNames(20).join("\n")}`, "is not the UN list"],
  ["a list of nobody", buildUnFiles([])["un.xml"], "names nobody"],
  [
    "a list that lost over a tenth",
    buildUnFiles(generatePartyNames(17))["un.xml"],
    "from 20 entries to 17",
  ],
])("the download fails on %s", async (_, content, message) => {
  await expect(serveAndDownload("un", { "un.xml": content }, { size: 20 })).rejects.toThrow(
    message,
  );
});

test("a list may shrink by a tenth", async () => {
  expect(
    await serveAndDownload("un", buildUnFiles(generatePartyNames(18)), { size: 20 }),
  ).toMatchObject({ size: 18 });
});

test.each([
  ["a rate of nothing", buildEcbFiles("2035-06-01", "0"), "does not hold"],
  ["no date", buildEcbFiles(""), "does not hold"],
  ["an older date", buildEcbFiles("2035-05-30"), "older than the one in use"],
  ["a date yet to come", buildEcbFiles("2036-06-01"), "yet to come"],
])("the ECB's file is refused with %s", async (_, files, message) => {
  await expect(serveAndDownload("ecb", files, { day: "2035-05-31" })).rejects.toThrow(message);
});

const buildSettings = (currency, euroRates, rates = {}) => ({
  ...Settings.parse({ company: { name: "Example" }, currency, rates }),
  euroRates,
});

test("a fixed rate takes precedence, and other rates are cross rates through the euro", async () => {
  const { day, entries } = await serveAndDownload("ecb", buildEcbFiles("2035-06-01", "1.1617"));
  expect(day).toBe("2035-06-01");
  expect(getExchangeRate("USD", buildSettings("EUR", entries))).toBe("0.86080744");
  expect(getExchangeRate("USD", buildSettings("EUR", entries, { USD: "0.9" }))).toBe("0.9");
  const gbpSettings = buildSettings("GBP", entries);
  expect(
    ["EUR", "USD", "IDR", "KES"].map((currency) => getExchangeRate(currency, gbpSettings)),
  ).toEqual(["0.86665", "0.74601877", "0.00004179142", undefined]);
  expect(getExchangeRate("EUR", buildSettings("KES", entries))).toBeUndefined();
});

test("a cross rate is accurate to eight digits", async () => {
  const rateArbitrary = fc
    .integer({ min: 1000, max: 3e8 })
    .map((units) => new Big(units).div(1e4).toFixed());
  await fc.assert(
    fc.asyncProperty(rateArbitrary, rateArbitrary, async (USD, GBP) => {
      const euroRates = Object.entries({ USD, GBP }).map(([currency, rate]) => ({
        currency,
        rate,
      }));
      const crossRate = new Big(getExchangeRate("USD", buildSettings("GBP", euroRates)) as string);
      expect(crossRate.times(USD).div(GBP).minus(1).abs().toNumber()).toBeLessThanOrEqual(5e-8);
    }),
    { seed: 1 },
  );
});

test("a list may shrink further only if the date in the shrank setting is since the last download", async () => {
  const last = { name: "un", day: "2035-06-02", size: 10 };
  const downloadWithShrinkDate = (day: string) =>
    serveAndDownload("un", buildUnFiles(generatePartyNames(5)), last, { un: day });
  expect(await downloadWithShrinkDate("2035-06-03")).toMatchObject({ size: 5 });
  for (const day of ["2035-06-02", "2035-06-05"])
    await expect(downloadWithShrinkDate(day)).rejects.toThrow("shrank: {un: 2035-06-04}");
});
