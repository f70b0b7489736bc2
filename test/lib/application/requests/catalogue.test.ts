import { expect, test } from "@jest/globals";
import { searchCatalogue } from "../../../../lib/application/requests/catalogue.ts";
import { loadExampleWorkspace } from "../../../support/workspace.ts";

test.each([
  ["osciloscope", ["OSC-200"]],
  ["mon", ["MON-27", "MON-24"]],
  ["Furniture", ["CHR-100", "DSK-160"]],
  ["forklift", []],
  ["", ["CHR-100", "DSK-160", "PPR-A4", "MRK-BLK", "MON-27", "MON-24"]],
])("searching for “%s” finds %j", async (query, skus) => {
  const results = searchCatalogue(query, await loadExampleWorkspace(), "2027-01-04");
  expect(results.map(({ offer }) => offer.sku)).toEqual(skus);
});
