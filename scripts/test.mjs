// npm test: installs what is missing, then runs every suite, going on past one that fails.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setUp } from "./setup/index.mjs";
import { toTest } from "./setup/needs.mjs";
import { installNpmPackages } from "./setup/npm.mjs";
import { attempt, fail, outputOf, root, run, say } from "./shell.mjs";

setUp(toTest);
installNpmPackages("tests/agents", "the real agents that the tests run (a large download)");

say("Building the tests");
run(["cargo", "test", "--workspace", "--locked", "--no-run"]);

/** @param {string} folder */
function nodeTests(folder) {
  const files = readdirSync(join(root, folder)).filter((name) => name.endsWith(".test.mjs"));
  if (files.length === 0) fail(`There are no tests in ${folder}.`);
  const options = ["--test", "--test-concurrency=1", "--test-timeout=600000", "--test-reporter=spec"];
  return [process.execPath, ...options, ...files.map((name) => join(folder, name))];
}

const rustRunner = outputOf(["cargo", "nextest", "--version"]) ? ["nextest", "run"] : ["test"];
const suites = {
  Rust: ["cargo", ...rustRunner, "--workspace", "--locked", "--no-fail-fast"],
  "page logic": ["npm", "test", "--workspace", "ui"],
  "tray and launch": nodeTests("tests/desktop"),
  "real window": nodeTests("tests/window"),
  "set-up script": nodeTests("tests/scripts"),
};

const failed = [];
for (const [name, command] of Object.entries(suites)) {
  say(`Running the ${name} tests`);
  if (!attempt(command)) failed.push(name);
}
// Rust's test runners hide what a passing test prints, and these tests pass when they skip themselves.
if (!attempt([join(root, "tests/agents/offline"), "true"])) {
  say("The real agents were not tested: they run only in a network namespace, which failed as shown above.");
}
if (failed.length > 0) fail(`These tests failed: ${failed.join(", ")}`);
say("No test failed");
