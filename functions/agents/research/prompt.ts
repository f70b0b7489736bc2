// All prompt text of the research agent. Increment `version` with any change to this file.
import type { Prompt } from "../../../contracts/workspace/models.ts";

export const PROMPT: Prompt = {
  version: "research-2",
  text: "You help a purchasing team learn about a new supplier. Report only what you have read.",
};

export const READ_WEBSITE_INSTRUCTION =
  "Read the supplier's website: its first page, and one more only if that does not say who the " +
  "company is. Copy, letter for letter, the short passages that say what it sells, where it is, " +
  "or how it is registered or owned (shows: background). Use closed only for a passage that says " +
  "it has stopped trading, and contradicted only for one that says the site is not this supplier's.";

export const FALSE_POSITIVE_INSTRUCTION =
  "The supplier's name, or a parent's, is like a name on a sanctions list. Set isNamesake only if " +
  "the facts show that it is another party than every one listed. If they don't tell, it is false.";
