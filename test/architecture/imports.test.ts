// Enforces the import rules of docs/architecture.md, for type-only and dynamic imports too.
import { globSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "@jest/globals";
import { ROOT } from "../support/workspace.ts";

/** From the top down. A directory may import the layers below it, and the others in its own layer. */
const LAYERS = [
  ["bin"],
  ["cli"],
  ["functions", "infra"],
  ["lib/notifications"],
  ["lib/application"],
  ["lib/runtime", "lib/models", "lib/documents"],
  ["lib/stores"],
  ["lib/purchasing"],
  ["lib/parsing", "lib/matching", "lib/screening"],
  ["lib/governance"],
  ["lib/values", "lib/aws"],
  ["contracts"],
];
const PURE_FILE = /^(contracts|lib\/(purchasing|parsing|matching|screening|governance|values))\//;
const IO_MODULE = /^(lib\/aws\/|@aws-|node:(fs|http|net|dns|child_process))/;
const LAMBDA_DIRECTORY = /^functions\/[\w-]+\/[\w-]+/;

const files = globSync("{bin,cli,contracts,functions,infra,lib}/**/*.{ts,js,cjs}", { cwd: ROOT })
  .map((file) => file.replaceAll("\\", "/"))
  .toSorted();

function listImports(file) {
  const source = readFileSync(posix.join(ROOT, file), "utf8");
  return [...source.matchAll(/(?:\bfrom |\bimport[ (]\s*|\brequire\()"([^"]+)"/g)].map(
    ([, specifier]) => ({
      from: file,
      to: specifier.startsWith(".") ? posix.join(posix.dirname(file), specifier) : specifier,
    }),
  );
}

const imports = files.flatMap(listImports);
const internalImports = imports.filter(({ to }) => files.includes(to));

const getLayerIndex = (file) =>
  LAYERS.findIndex((layer) => layer.some((directory) => file.startsWith(`${directory}/`)));

/** Maps an import to the two entries of the deepest directory that contains both of its ends. */
function toSiblingEdge({ from, to }) {
  const [fromParts, toParts] = [from.split("/"), to.split("/")];
  const depth = fromParts.findIndex((part, index) => part !== toParts[index]) + 1;
  return { from: fromParts.slice(0, depth).join("/"), to: toParts.slice(0, depth).join("/") };
}

function listCyclicEdges(edges) {
  const edgesBySource = Map.groupBy(edges, ({ from }: any) => from);
  return edges.filter(({ from, to }) => {
    const reachable = new Set([to]);
    for (const node of reachable)
      for (const edge of edgesBySource.get(node) ?? []) reachable.add(edge.to);
    return reachable.has(from);
  });
}

test("the scan finds imports in every layer above contracts", () => {
  const importingLayers = new Set(internalImports.map(({ from }) => getLayerIndex(from)));
  expect(importingLayers).toEqual(new Set(LAYERS.keys()));
});

test("no file imports a higher layer", () => {
  expect(internalImports.filter(({ from, to }) => getLayerIndex(to) < getLayerIndex(from))).toEqual(
    [],
  );
});

test("no files or directories import each other in a cycle", () => {
  expect(listCyclicEdges(internalImports.map(toSiblingEdge))).toEqual([]);
});

test("the cycle search finds a cycle between directories", () => {
  const edges = [
    { from: "lib/a/one.ts", to: "lib/b/one.ts" },
    { from: "lib/b/two.ts", to: "lib/a/two.ts" },
    { from: "lib/c/one.ts", to: "lib/a/one.ts" },
  ];
  expect(listCyclicEdges(edges.map(toSiblingEdge))).toEqual([
    { from: "lib/a", to: "lib/b" },
    { from: "lib/b", to: "lib/a" },
  ]);
});

test("every directory of functions/ is a Lambda with a handler.ts", () => {
  const directories = files
    .filter((file) => file.startsWith("functions/"))
    .map((file) => LAMBDA_DIRECTORY.exec(file)?.[0] ?? file);
  expect(directories.filter((directory) => !files.includes(`${directory}/handler.ts`))).toEqual([]);
});

test("no Lambda imports another", () => {
  const crossings = internalImports.filter(({ from, to }) => {
    const [source, target] = [from, to].map((file) => LAMBDA_DIRECTORY.exec(file)?.[0]);
    return source && target && source !== target;
  });
  expect(crossings).toEqual([]);
});

test("infra/ imports only contracts/, and no Lambda imports infra/", () => {
  const violations = internalImports.filter(({ from, to }) =>
    from.startsWith("infra/")
      ? !/^(infra|contracts)\//.test(to)
      : from.startsWith("functions/") && to.startsWith("infra/"),
  );
  expect(violations).toEqual([]);
});

test("pure directories import no I/O module", () => {
  expect(imports.filter(({ from, to }) => PURE_FILE.test(from) && IO_MODULE.test(to))).toEqual([]);
});

test("governance imports no contract about purchasing", () => {
  const violations = internalImports.filter(
    ({ from, to }) =>
      /^(lib|contracts)\/governance\//.test(from) &&
      /^contracts\/(?!governance\/|storage\/).*\//.test(to),
  );
  expect(violations).toEqual([]);
});
