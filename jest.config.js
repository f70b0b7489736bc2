const typescriptConfig = {
  extensionsToTreatAsEsm: [".ts"],
  transform: {
    "\\.ts$": [
      "@swc/jest",
      { jsc: { target: "esnext", experimental: { keepImportAttributes: true } } },
    ],
  },
  modulePathIgnorePatterns: ["<rootDir>/.cache", "<rootDir>/cdk.out"],
};

/** Suites that run the stack share one synthesized copy, and their calls are checked against IAM. */
const createStackProject = (directory) => ({
  ...typescriptConfig,
  displayName: directory,
  testMatch: [`<rootDir>/test/${directory}/**/*.test.ts`],
  globalSetup: "<rootDir>/test/support/synthesize.js",
  setupFilesAfterEnv: ["<rootDir>/test/support/iam/record-permissions.ts"],
  globalTeardown: "<rootDir>/test/support/iam/check-permissions.js",
});

/** These end-to-end tests are too slow for `npm test`. */
const SLOW_TEST_PATHS =
  `assistants audit backfill commands contrarian crashes doctor failure limits lists models
  quotes research sign-in slack switches traces uploads`
    .split(/\s+/)
    .map((name) => `<rootDir>/test/e2e/${name}.test.ts`);

export default {
  testTimeout: 60_000,
  projects: [
    {
      ...typescriptConfig,
      displayName: "unit",
      testMatch: [
        "<rootDir>/test/{architecture,bin,cli,contracts,docs,functions,lib}/**/*.test.ts",
      ],
    },
    {
      ...createStackProject("e2e"),
      testMatch: ["<rootDir>/test/{e2e,infra}/**/*.test.ts"],
      testPathIgnorePatterns: SLOW_TEST_PATHS,
    },
    { ...createStackProject("slow"), testMatch: SLOW_TEST_PATHS },
    createStackProject("browser"),
    createStackProject("peers"),
    createStackProject("evals"),
  ],
};
