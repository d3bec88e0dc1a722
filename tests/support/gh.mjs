// A stand-in for GitHub's `gh`: the commands that Coppice runs, with the fields and exit codes of its manual.
// Its issues and pull requests are in ~/github.json, and without that file nobody is signed in.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const SITE = "https://github.example/shop/shop";
const ISSUE = { number: 0, title: "", body: "", url: "", state: "OPEN" };
const PULL = {
  ...ISSUE,
  isDraft: false,
  isCrossRepository: false,
  headRefName: "",
  baseRefName: "",
  statusCheckRollup: [],
};

function fail(message, status = 1) {
  console.error(message);
  process.exit(status);
}

const file = join(homedir(), "github.json");
if (!existsSync(file)) fail("To get started with GitHub CLI, please run:  gh auth login", 4);
const { issues = [], pulls = [] } = JSON.parse(readFileSync(file, "utf8"));

const named = ["json", "head", "base", "title", "state", "limit", "body-file"].map((name) => [
  name,
  { type: "string" },
]);
const options = { ...Object.fromEntries(named), draft: { type: "boolean" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [kind, verb, number] = positionals;
const known = kind === "pr" ? PULL : ISSUE;
const whole = (path) => (entry) => ({ ...PULL, url: `${SITE}/${path}/${entry.number}`, ...entry });
const all = { issue: issues.map(whole("issues")), pr: pulls.map(whole("pull")) };

function pick(entry) {
  const fields = values.json.split(",");
  for (const field of fields) if (!(field in known)) fail(`Unknown JSON field: "${field}"`);
  return Object.fromEntries(fields.map((field) => [field, entry[field]]));
}

if (verb === "list") {
  const fits = ({ state, headRefName }) =>
    (values.state === "all" || state === "OPEN") && (values.head ?? headRefName) === headRefName;
  console.log(JSON.stringify(all[kind].filter(fits).toReversed().map(pick)));
} else if (verb === "view") {
  const found = [...all[kind], ...all.pr].find((entry) => entry.number === Number(number));
  if (!found) fail(`GraphQL: Could not resolve to an issue or pull request with the number of ${number}.`);
  console.log(JSON.stringify(pick(found)));
} else if (kind === "pr" && verb === "create") {
  const { head: headRefName, base: baseRefName, title, draft: isDraft = false } = values;
  if (!execFileSync("git", ["ls-remote", "origin", `refs/heads/${headRefName}`]).length)
    fail("pull request create failed: GraphQL: Head sha can't be blank");
  const next = 1 + Math.max(0, ...[...issues, ...pulls].map((entry) => entry.number));
  pulls.push({ number: next, title, body: readFileSync(0, "utf8"), headRefName, baseRefName, isDraft });
  writeFileSync(file, JSON.stringify({ issues, pulls }));
  console.log(`${SITE}/pull/${next}`);
} else {
  fail(`unknown command "${verb}" for "gh ${kind}"`);
}
