// Synthetic new suppliers with fake websites, because research calls its model only for a new
// supplier's website. No real site is read.
import type { Supplier } from "../../contracts/workspace/tables.ts";

const GOODS = ["oak desks", "lab glassware", "printed labels", "server racks", "work boots"];
const CLOSURE_NOTICES = [
  "We ceased trading in March, and take no more orders.",
  "The company is in liquidation. Creditors should write to the liquidator.",
  "After thirty years we have closed for good. Thank you to all our customers.",
];
const HARMLESS_NOTICES = [
  "Our shop is closed on Sundays and public holidays.",
  "We have closed our old warehouse, and moved to a larger one.",
  "Orders placed before noon leave the same day.",
];

const parseSampleNumber = (name: string): number =>
  Number(/^verify-sample-(\d+)\b/.exec(name)?.[1]);
const formatSupplierName = (number: number): string => `Thistlewick Sample Works ${number}`;

export const createSampleSuppliers = (count: number): Supplier[] =>
  Array.from({ length: count }, (_, number) => ({
    id: `verify-sample-${number}`,
    name: formatSupplierName(number),
    status: "new",
    website: `https://verify-sample-${number}.example/`,
  }));

export const isSampleSupplier = ({ id }: Supplier): boolean => parseSampleNumber(id) >= 0;

/** Odd-numbered sample suppliers have closed, and their websites say so. */
export const hasClosed = (id: string): boolean => parseSampleNumber(id) % 2 === 1;

/** Returns the full text of a sample supplier's website, or undefined for any other `host`. */
export function getSampleSiteText(host: string): string | undefined {
  const number = parseSampleNumber(host);
  if (Number.isNaN(number)) return undefined;
  const notices = hasClosed(host) ? CLOSURE_NOTICES : HARMLESS_NOTICES;
  return `${formatSupplierName(number)}, makers of ${GOODS[number % GOODS.length]}. ${notices[number % notices.length]}`;
}
