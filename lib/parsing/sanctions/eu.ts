import type { InputFile } from "../files/file.ts";
import type { RawListEntry } from "./entry.ts";
import { findElements, mapElements } from "./xml.ts";

const KIND_BY_SUBJECT_TYPE: Record<string, RawListEntry["kind"]> = {
  person: "person",
  enterprise: "company",
};

/** Parses the EU's consolidated financial sanctions file. */
export const parseEuList = (file: InputFile): RawListEntry[] =>
  mapElements(file, ["sanctionEntity"], (entity) => {
    const aliases = findElements(entity, "nameAlias").map(({ attributes }) => attributes);
    const { weak: weakAliases = [], strong: strongAliases = [] } = Object.groupBy(
      aliases,
      (alias) => (alias.strong === "false" ? "weak" : "strong"),
    );
    return {
      id: entity.attributes.euReferenceNumber || (entity.attributes.logicalId ?? ""),
      names: strongAliases.map((alias) => alias.wholeName ?? ""),
      weakNames: weakAliases.map((alias) => alias.wholeName ?? ""),
      kind: KIND_BY_SUBJECT_TYPE[findElements(entity, "subjectType")[0]?.attributes.code ?? ""],
    };
  });
