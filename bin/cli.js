#!/usr/bin/env node
// The installed command.
import "../infra/package/check-node-version.cjs";
import module from "node:module";
import { join } from "node:path";
import { cache } from "../infra/package/paths.js";

module.enableCompileCache(join(cache, "compiled"));
await import("../infra/package/strip-types.js");
await import("./countersign.ts");
