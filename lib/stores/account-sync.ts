// The result of the last sync of the user pool with people.csv.
import { AccountRoundV1 } from "../../contracts/storage/format-1/workspace.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { getRow, isNewOr, putRow } from "./table.ts";

const SYNC_ROW_KEY = { name: "round" };

export interface AccountSync {
  pool: string;
  /** The id of the workspace snapshot that was synced. */
  bundle: string;
  /** Epoch milliseconds. */
  at: number;
  /** How many people still have no account. */
  uninvited: number;
  faults: string[];
}

const storedAccountSync = defineStoredType("account round", AccountRoundV1).bindTo<AccountSync>();

export async function readAccountSync(): Promise<AccountSync | undefined> {
  const row = await getRow("accounts", SYNC_ROW_KEY);
  return row && storedAccountSync.fromRow(row);
}

/** Stores `sync`, unless a later one is already stored. */
export async function recordAccountSync(sync: AccountSync): Promise<void> {
  await putRow(
    "accounts",
    { ...SYNC_ROW_KEY, ...storedAccountSync.toRow(sync) },
    isNewOr("at", "<=", sync.at),
  );
}
