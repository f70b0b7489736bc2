import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { InvalidInputError } from "../../contracts/invalid-input.ts";

/**
 * Opens the runtime's SQLite database.
 * Its exclusive lock stops a second runtime from using `directory`.
 */
export function openRuntimeDatabase(directory: string): DatabaseSync {
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    const database = new DatabaseSync(join(directory, "runtime.db"));
    database.exec(`
      PRAGMA locking_mode = EXCLUSIVE;
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = NORMAL;
      CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    `);
    return database;
  } catch (error) {
    const { message } = error as Error;
    const cause = message.includes("locked")
      ? "is in use by another countersign"
      : `can't be used (${message})`;
    throw new InvalidInputError(
      `The data folder ${directory} ${cause}. Choose another with --data.`,
    );
  }
}

export const readRuntimeValue = (database: DatabaseSync, name: string): string | undefined =>
  database.prepare("SELECT value FROM notes WHERE name = ?").get(name)?.value as string | undefined;

export function writeRuntimeValue(database: DatabaseSync, name: string, value: string): string {
  database.prepare("REPLACE INTO notes VALUES (?, ?)").run(name, value);
  return value;
}
