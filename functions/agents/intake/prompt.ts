// All prompt text of the intake agent. Increment `version` with any change to this file.
import type { Prompt } from "../../../contracts/workspace/models.ts";

export const PROMPT: Prompt = {
  version: "intake-1",
  text:
    "You help a purchasing team read requests. A wrong order costs more than a question to the " +
    "requester, so never guess. A confidence is the chance, from 0 to 1, that you are wholly right.",
};

export const EXTRACT_LINES_INSTRUCTION =
  "List what the request asks to buy, or what the quote offers, in order. For each line, passage " +
  "is the shortest stretch of the text that states it. Copy passage and all other fields letter " +
  "for letter, numbers too: never calculate. Only description may be reworded, into plain English, " +
  "where the text does not name the item that way. Leave out a field that is not stated exactly.";

export const CHOOSE_ITEMS_INSTRUCTION =
  "For each wanted item, give the sku of the candidate that is meant. Leave sku out if none is, " +
  "or if the words don't tell the candidates apart.";

/** The requester has to confirm an answer whose confidence is below this value. */
export const MIN_CONFIDENCE = 0.95;
