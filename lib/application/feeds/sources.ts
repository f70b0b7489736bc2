// The URLs and the parser of each feed.
import * as z from "zod";
import { IsoDate } from "../../../contracts/values.ts";
import { EuroRate, type Feed } from "../../../contracts/workspace/lists.ts";
import type { InputFile } from "../../parsing/files/file.ts";
import { readSanctionsList } from "../../parsing/sanctions/lists.ts";
import { findElements, mapElements } from "../../parsing/sanctions/xml.ts";

interface FeedSource {
  /** Each file's URL, keyed by its file name on a mirror. The main file is first. */
  files: Record<string, string>;
  parseFiles: (
    files: [InputFile, ...InputFile[]],
    today: string,
  ) => Promise<{ day: string; entries: unknown[] }>;
}

/**
 * Checks the result against `list`, because the parser detects the format from the content, and
 * would accept any table of names as a company's own list.
 */
const createSanctionsParser =
  (list: string): FeedSource["parseFiles"] =>
  async (files, today) => {
    const [{ name: mainFileName }] = files;
    const findFile = async (name: string): Promise<InputFile | undefined> =>
      files.find((file) => file.name === name);
    const entries = await readSanctionsList(mainFileName, findFile, today);
    if (entries[0]?.list !== list) throw new Error(`${mainFileName} is not the ${list} list`);
    return { day: today, entries };
  };

const DailyRates = z.object({ day: IsoDate, entries: z.array(EuroRate).min(1) });

const parseEuroRates: FeedSource["parseFiles"] = async ([file]) => {
  const [dailyElement] = mapElements(file, ["Cube"], (element) =>
    findElements(element, "Cube"),
  ).flat();
  const { data } = DailyRates.safeParse({
    day: dailyElement?.attributes.time,
    entries: dailyElement?.children.map(({ attributes: { currency, rate } }) => ({
      currency,
      rate,
    })),
  });
  if (!data) throw new Error(`${file.name} does not hold the ECB's daily rates`);
  return data;
};

const OFAC_BASE_URL = "https://sanctionslistservice.ofac.treas.gov/api/PublicationPreview/exports";
/** This token is not a secret: the European Commission publishes it for public use. */
const EU_TOKEN = Buffer.from("token-2017").toString("base64url");

export const FEED_SOURCES: Record<Feed, FeedSource> = {
  ofac: {
    files: { "SDN.CSV": `${OFAC_BASE_URL}/SDN.CSV`, "ALT.CSV": `${OFAC_BASE_URL}/ALT.CSV` },
    parseFiles: createSanctionsParser("OFAC"),
  },
  us: {
    files: {
      "us.csv":
        "https://data.trade.gov/downloadable_consolidated_screening_list/v1/consolidated.csv",
    },
    parseFiles: createSanctionsParser("US CSL"),
  },
  eu: {
    files: {
      "eu.xml": `https://webgate.ec.europa.eu/fsd/fsf/public/files/xmlFullSanctionsList_1_1/content?token=${EU_TOKEN}`,
    },
    parseFiles: createSanctionsParser("EU"),
  },
  // The XML is used, because a CSV file truncated between two rows can't be detected.
  uk: {
    files: { "uk.xml": "https://sanctionslist.fcdo.gov.uk/docs/UK-Sanctions-List.xml" },
    parseFiles: createSanctionsParser("UK"),
  },
  un: {
    files: { "un.xml": "https://scsanctions.un.org/resources/xml/en/consolidated.xml" },
    parseFiles: createSanctionsParser("UN"),
  },
  ecb: {
    files: { "ecb.xml": "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-daily.xml" },
    parseFiles: parseEuroRates,
  },
};
