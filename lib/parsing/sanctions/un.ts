import type { InputFile } from "../files/file.ts";
import type { RawListEntry } from "./entry.ts";
import { findElements, getChildText, mapElements } from "./xml.ts";

/** Parses the UN Security Council's consolidated list. */
export const parseUnList = (file: InputFile): RawListEntry[] =>
  mapElements(file, ["INDIVIDUAL", "ENTITY"], (party) => {
    const { weak: weakAliases = [], strong: strongAliases = [] } = Object.groupBy(
      findElements(party, `${party.tag}_ALIAS`),
      (alias) => (getChildText(alias, "QUALITY") === "Low" ? "weak" : "strong"),
    );
    return {
      id: getChildText(party, "REFERENCE_NUMBER"),
      names: [
        getChildText(party, "FIRST_NAME", "SECOND_NAME", "THIRD_NAME", "FOURTH_NAME"),
        getChildText(party, "NAME_ORIGINAL_SCRIPT"),
        ...strongAliases.map((alias) => getChildText(alias, "ALIAS_NAME")),
      ],
      weakNames: weakAliases.map((alias) => getChildText(alias, "ALIAS_NAME")),
      kind: party.tag === "INDIVIDUAL" ? "person" : "company",
    };
  });
