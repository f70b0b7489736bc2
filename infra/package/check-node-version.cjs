// Exits if Node is older than `engines.node`. Every entry point loads this file first, so it and
// their static imports must parse on old releases.
const { engines } = require("../../package.json");

const minimumMajor = Number(/\d+/.exec(engines.node)[0]);
const version = process.versions.node;
if (Number.parseInt(version, 10) < minimumMajor) {
  console.error(`countersign requires Node ${minimumMajor} or later, but this is Node ${version}.`);
  process.exit(1);
}
