// Clearances of sanctions hits. They are in the workspace store, which no agent can write.
import type { Clearance } from "../../contracts/purchasing/screening.ts";
import { ClearanceV1 } from "../../contracts/storage/format-1/suppliers.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { ConflictError, IS_NEW, putRow, queryAllRows, retryOnConflict } from "./table.ts";

const CLEARANCES_PARTITION = "clearances";

const storedClearance = defineStoredType("clearance", ClearanceV1).bindTo<Clearance>();

export const readClearances = async (): Promise<Clearance[]> =>
  (await queryAllRows("workspace", CLEARANCES_PARTITION)).map((row) =>
    storedClearance.fromRow(row),
  );

/** Appends `clearance`, unless the same person has already cleared the same hit. */
export const addClearance = (clearance: Clearance): Promise<void> =>
  retryOnConflict(async () => {
    const clearances = await readClearances();
    if (clearances.some(({ hit, by }) => hit === clearance.hit && by === clearance.by)) return;
    const row = {
      name: CLEARANCES_PARTITION,
      seq: clearances.length,
      ...storedClearance.toRow(clearance),
    };
    if (!(await putRow("workspace", row, IS_NEW)))
      throw new ConflictError(`Clearance ${row.seq} was appended by a concurrent writer`);
  });
