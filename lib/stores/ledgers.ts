// Ledgers: small shared records that are updated by compare-and-set.
import { toCanonicalJson } from "../../contracts/digest.ts";
import type { Ledgers, LedgerType } from "../../contracts/governance/state.ts";
import { ConflictError, getRow, isNewOr, putRow, retryOnConflict, type Row } from "./table.ts";

const getValue = <T>(row: Row | undefined, type: LedgerType<T>): T =>
  row ? type.read(JSON.parse(String(row.json)), row.format) : type.createEmpty();

/** Call once per invocation: the result caches each row, and rereads it only after a conflict. */
export function openLedgers(store: "ledgers" | "switches" = "ledgers"): Ledgers {
  const rowCache = new Map<string, Promise<Row | undefined>>();

  function loadRow(name: string): Promise<Row | undefined> {
    const row = rowCache.get(name) ?? getRow(store, { name });
    rowCache.set(name, row);
    return row;
  }

  return {
    read: async (name, type) => getValue(await loadRow(name), type),
    update: (name, type, change) =>
      retryOnConflict(async () => {
        const row = await loadRow(name);
        const version = Number(row?.version ?? 0);
        const currentValue = getValue(row, type);
        const newValue = change(currentValue);
        const newRow = {
          format: type.format,
          version: version + 1,
          json: toCanonicalJson(type.write(newValue)),
        };
        if (newRow.json === toCanonicalJson(currentValue)) return newValue;
        if (await putRow(store, { name, ...newRow }, isNewOr("version", "=", version))) {
          rowCache.set(name, Promise.resolve(newRow));
          return newValue;
        }
        rowCache.delete(name);
        throw new ConflictError(
          `Update of ledger ${name} at version ${version} conflicted with another writer`,
        );
      }),
  };
}
