// The package's exports. This file is CommonJS so that a Node without `require(esm)` still reaches
// the version check.
require("./package/check-node-version.cjs");
require("./package/strip-types.js");

exports.Countersign = require("./construct.ts").Countersign;
