// Loads a workspace's requests/ directory. NAME.expected.json holds the expected result of NAME.*.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, parse } from "node:path";
import { InvalidInputError, parseInput } from "../../contracts/invalid-input.ts";
import { MAX_LINES } from "../../contracts/purchasing/request.ts";
import { Name } from "../../contracts/values.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import { decodeFileText } from "../../lib/parsing/files/file.ts";
import { parseJsonText, readRequestFile } from "../../lib/parsing/files/request.ts";
import { readInputFile } from "../files.ts";
import { resolveRequesterId } from "../sender.ts";
import type { TestCase } from "./cases.ts";
import { ExpectedResult } from "./expected-result.ts";

const EXPECTED_SUFFIX = ".expected.json";
/** Hidden and system files, Office lock files and READMEs. */
const IGNORED_FILE_PATTERN = /^(\.|~\$|readme\b|thumbs\.db$|desktop\.ini$)/i;

const Expectation = ExpectedResult.extend({ as: Name.optional() });

/** Returns the cases sorted by file name. An unreadable file throws an `InvalidInputError`. */
export async function loadPastRequests(
  workspaceDirectory: string,
  workspace: Workspace,
  requester?: string,
): Promise<TestCase[]> {
  const defaultRequester = resolveRequesterId(
    workspace,
    requester || (workspace.people[0]?.id ?? ""),
    "--as",
  );
  const directory = join(workspaceDirectory, "requests");
  const entries = existsSync(directory) ? await readdir(directory, { withFileTypes: true }) : [];
  const names = entries
    .filter((entry) => !entry.isDirectory() && !IGNORED_FILE_PATTERN.test(entry.name))
    .map(({ name }) => name)
    .toSorted();
  const requestNames = names.filter((name) => !name.endsWith(EXPECTED_SUFFIX));
  const toExpectedFileName = (name: string): string => parse(name).name + EXPECTED_SUFFIX;
  const [orphanName] = new Set(names).difference(
    new Set([...requestNames, ...requestNames.map(toExpectedFileName)]),
  );
  if (orphanName)
    throw new InvalidInputError(
      `${join(directory, orphanName)} has no request of that name beside it`,
    );

  const { suppliers, settings } = workspace;
  const options = { locale: settings.company.locale, maxLines: MAX_LINES, suppliers };
  const cases: TestCase[] = [];
  for (const name of requestNames) {
    const requestInput = await readRequestFile(await readInputFile(join(directory, name)), options);
    const path = join(directory, toExpectedFileName(name));
    const expectedJson = names.includes(toExpectedFileName(name))
      ? parseJsonText(path, decodeFileText(await readInputFile(path)))
      : {};
    const { as: sender, ...expectedResult } = parseInput(Expectation, expectedJson, path);
    cases.push({
      name: `requests/${name}`,
      by: sender ? resolveRequesterId(workspace, sender, path) : defaultRequester,
      ask: requestInput,
      expected: Object.keys(expectedResult).length > 0 ? expectedResult : undefined,
    });
  }
  return cases;
}
