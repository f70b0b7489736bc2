import type { ListedParty } from "../../../contracts/workspace/lists.ts";

/** A party as parsed from a list, before normalization: its names may be blank or duplicated. */
export type RawListEntry = Omit<ListedParty, "list">;

/** The advice appended to the error for an official list that cannot be parsed completely. */
export const DOWNLOAD_AGAIN_HINT = "It is cut short or damaged: download it again.";
