import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "@jest/globals";

const ROOT = join(import.meta.dirname, "../..");
const pages = globSync(["README.md", "docs/*.md", "examples/*/README.md"], { cwd: ROOT });

const readWithoutCodeBlocks = (file) => readFileSync(file, "utf8").replaceAll(/```.*?```/gs, "");

/** Returns the anchors that GitHub generates from the headings in `file`. */
const listAnchors = (file) =>
  [...readWithoutCodeBlocks(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const listRelativeLinks = (page) =>
  [...readWithoutCodeBlocks(join(ROOT, page)).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(
    ([, link]) => link,
  );

function isValidLink(page, link) {
  const [path, anchor] = link.split("#");
  const file = path ? resolve(ROOT, dirname(page), path) : join(ROOT, page);
  return existsSync(file) && (!anchor || listAnchors(file).includes(anchor));
}

test("every relative link in the manual points to an existing file and heading", () => {
  const brokenLinks = pages.flatMap((page) =>
    listRelativeLinks(page)
      .filter((link) => !isValidLink(page, link))
      .map((link) => `${page}: ${link}`),
  );
  expect(brokenLinks).toEqual([]);
});
