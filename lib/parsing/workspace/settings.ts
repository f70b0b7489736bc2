import { isMap, isNode, isScalar, LineCounter, parseDocument, type Scalar, visit } from "yaml";
import { modelAgentNames } from "../../../contracts/agents/agent-registry.ts";
import {
  createInvalidInputError,
  formatFieldPath,
  formatIssueMessage,
  InvalidInputError,
  listFieldProblems,
} from "../../../contracts/invalid-input.ts";
import { Settings } from "../../../contracts/workspace/workspace.ts";
import { assertSizeLimit, decodeFileText, type InputFile, MEGABYTE } from "../files/file.ts";
import { cleanText } from "../files/sheet.ts";
import { isSignForCurrency } from "../literals/currency-signs.ts";
import { listPossibleValues } from "../literals/interpretations.ts";
import { getNumberConvention, parseNumber } from "../literals/numbers.ts";

/** Keys whose value is a string even if it looks like a number, such as cost centre 0410. */
const STRING_KEYS = new Set([
  "name",
  "address",
  "vatNumber",
  "lei",
  "role",
  "category",
  "costCentre",
  "id",
  "version",
]);

/** Normalizes `cost centre` and `Cost_Center` to `costCentre`. Currency codes are unchanged. */
const normalizeKey = (key: string): string =>
  /^[A-Z]{3}$/.test(key)
    ? key
    : key
        .replace(/[ _-]+(\w)/g, (_, character: string) => character.toUpperCase())
        .replace(/^[A-Z]/, (character) => character.toLowerCase())
        .replace("Center", "Centre");

/** Converts a hand-written setting value to the form that the schema expects. */
function normalizeValue(
  key: string,
  { value, source = "" }: Scalar,
  company: Partial<Record<"locale" | "currency", string>>,
): unknown {
  // A key with no value, as when its list is commented out, counts as unset.
  if (value === null) return undefined;
  if (key === "role") return cleanText(source).replace(/^budget[ _]?owner$/i, "budget-owner");
  if (STRING_KEYS.has(key)) return cleanText(source);
  if (key === "newSupplier" && /^yes$/i.test(source)) return true;

  const isRate = /^[A-Z]{3}$/.test(key);
  if (key !== "above" && !((key === "tax" || isRate) && typeof value === "string")) return value;
  const { interpretations = {}, sign, unit } = parseNumber(source) ?? {};
  if (sign && !isSignForCurrency(sign, company.currency ?? "")) return value;
  if (unit && !(key === "tax" && unit === "%")) return value;
  // Rates ignore `company.locale`, so that 1,085 is not read as 1085 in an English locale.
  const [number, alternative] = listPossibleValues(
    interpretations,
    isRate ? undefined : getNumberConvention(company.locale),
  );
  return number && !alternative ? number : value;
}

/** Decodes the YAML, normalizing the line endings and non-breaking spaces that editors vary. */
export const decodeYamlText = (file: InputFile): string =>
  decodeFileText(file).replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");

/** Parses countersign.yaml. Throws an `InvalidInputError` with the line and key of each problem. */
export function readSettings(file: InputFile): Settings {
  assertSizeLimit(file.name, file.bytes.length, MEGABYTE);
  const lineCounter = new LineCounter();
  const document = parseDocument(decodeYamlText(file), { lineCounter, prettyErrors: false });
  const formatLocation = (offset: number): string =>
    `${file.name}, line ${lineCounter.linePos(offset).line}`;
  if (document.errors.length > 0) {
    throw createInvalidInputError(
      document.errors.map(({ pos, message }) => `${formatLocation(pos[0])}: ${message}`),
    );
  }
  if (!isMap(document.contents)) {
    throw new InvalidInputError(`${file.name} needs at least company.name and currency`);
  }

  const company = {
    locale: Settings.shape.company.shape.locale.safeParse(document.getIn(["company", "locale"]))
      .data,
    currency: Settings.shape.currency.safeParse(document.get("currency")).data,
  };
  visit(document, {
    Pair(_, { key, value }, path) {
      const parent = path.at(-1);
      if (!isScalar(key) || !isMap(parent)) return;
      const name = normalizeKey(String(key.value));
      if (!parent.has(name)) key.value = name;
      if (isScalar(value)) value.value = normalizeValue(name, value, company);
    },
  });

  /** Returns the source offset of the key at `path`, or else of its nearest ancestor. */
  function findKeyOffset(path: readonly PropertyKey[]): number {
    if (path.length === 0) return 0;
    const parent = document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
      : document.getIn(path, true);
    return (isNode(node) ? node.range?.[0] : undefined) ?? findKeyOffset(path.slice(0, -1));
  }

  let rawSettings: unknown;
  try {
    rawSettings = document.toJS();
  } catch (error) {
    throw new InvalidInputError(`${file.name}: ${(error as Error).message}`);
  }
  if (/^ecb$/i.test(String(document.get("rates")))) {
    throw new InvalidInputError(
      `${formatLocation(findKeyOffset(["rates"]))}: for the ECB's rates, write dailyRates: ecb`,
    );
  }
  const parsed = Settings.superRefine(({ currency, rates, models = {} }, context) => {
    for (const agent of new Set(Object.keys(models)).difference(new Set(modelAgentNames))) {
      const message = `is not an agent that uses a model. These are: ${modelAgentNames.join(", ")}`;
      context.addIssue({ code: "custom", path: ["models", agent], message });
    }
    if (Number(rates[currency] ?? 1) === 1) return;
    const message = `must be 1, since ${currency} is the company's currency`;
    context.addIssue({ code: "custom", path: ["rates", currency], message });
  }).safeParse(rawSettings, { error: formatIssueMessage, reportInput: true });
  if (parsed.success) return parsed.data;
  throw createInvalidInputError(
    listFieldProblems(parsed.error).map(
      ({ path, message }) =>
        `${formatLocation(findKeyOffset(path))}: ${formatFieldPath(path)} ${message}`,
    ),
  );
}
