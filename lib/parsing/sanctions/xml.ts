import { SaxesParser } from "saxes";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { decodeFileText, type InputFile } from "../files/file.ts";
import { DOWNLOAD_AGAIN_HINT } from "./entry.ts";

export interface XmlElement {
  tag: string;
  attributes: Record<string, string>;
  text: string;
  children: XmlElement[];
}

/**
 * Maps each element that has one of `tags`. Only one such element is kept in memory at a time,
 * because a list is tens of megabytes.
 */
export function mapElements<T>(
  file: InputFile,
  tags: readonly string[],
  mapElement: (element: XmlElement) => T,
): T[] {
  const results: T[] = [];
  const openElements: XmlElement[] = [];
  const addText = (text: string): void => {
    const element = openElements.at(-1);
    if (element) element.text += text;
  };

  const parser = new SaxesParser();
  parser.on("opentag", ({ name: tag, attributes }) => {
    if (openElements.length === 0 && !tags.includes(tag)) return;
    const element = { tag, attributes, text: "", children: [] };
    openElements.at(-1)?.children.push(element);
    openElements.push(element);
  });
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("closetag", () => {
    const element = openElements.pop();
    if (element && openElements.length === 0) results.push(mapElement(element));
  });
  parser.on("error", () => {
    throw new InvalidInputError(
      `${file.name} can't be read at line ${parser.line}. ${DOWNLOAD_AGAIN_HINT}`,
    );
  });
  parser.write(decodeFileText(file)).close();
  return results;
}

/** Returns the descendants of `element` at `path`, a sequence of tag names. */
export const findElements = (element: XmlElement, ...path: string[]): XmlElement[] =>
  path.reduce(
    (parents, tag) =>
      parents.flatMap(({ children }) => children.filter((child) => child.tag === tag)),
    [element],
  );

/** Returns the text of the children that have `tags`, joined by spaces in the order of `tags`. */
export const getChildText = (element: XmlElement, ...tags: string[]): string =>
  tags
    .flatMap((tag) => findElements(element, tag))
    .map(({ text }) => text.trim())
    .join(" ");
