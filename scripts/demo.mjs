// npm run demo: opens the real app on a sample repository with the scripted agent, in a data directory of its own.
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { builtProgram, workspace } from "./cargo.mjs";
import { openApp } from "./open.mjs";
import { scriptedAgentConfig } from "./scripted-agent.mjs";
import { buildRelease, setUp } from "./setup/index.mjs";
import { fail, outputOf, root, run, say } from "./shell.mjs";

setUp();
buildRelease();

const folder = join(workspace().target_directory, "demo");
const project = join(folder, "shop");
const home = join(folder, "data");
const prepared = join(folder, "prepared");

function makeProject() {
  cpSync(join(root, "scripts/sample-project"), project, { recursive: true });
  const git = ["git", "-C", project];
  run([...git, "init", "--quiet", "--initial-branch=main"]);
  // The demo must work for someone whose git has no identity, or asks for a signing key.
  const settings = { "user.name": "Coppice demo", "user.email": "demo@example.invalid", "commit.gpgSign": "false" };
  for (const setting of Object.entries(settings)) run([...git, "config", ...setting]);
  run([...git, "add", "."]);
  run([...git, "commit", "--quiet", "--no-verify", "--message=Add the cart"]);
}

/** Leaves a tab open with a task typed in, and makes the sample and the agent the choice for new sessions. */
function makeFirstSession() {
  mkdirSync(home, { mode: 0o700 });
  writeFileSync(join(home, "config.toml"), scriptedAgentConfig("demo", "--demo", "--home", join(folder, "agent")));
  const cli = builtProgram("release", "coppice");
  /** @type {(method: string, params?: object) => string | undefined} */
  const call = (method, params = {}) => outputOf([cli, "call", method, JSON.stringify(params)], { COPPICE_HOME: home });

  const created = call("sessions.create", { agentId: "demo", cwd: project, title: "Add a discount", select: true });
  if (created) call("drafts.set", { id: JSON.parse(created).key, text: "Take 10% off orders over $100" });
  call("engine.shutdown");
  if (!created) fail(`The demo's session did not start. The log in ${join(home, "logs")} says why.`);
}

if (!existsSync(prepared)) {
  rmSync(folder, { recursive: true, force: true });
  makeProject();
  makeFirstSession();
  writeFileSync(prepared, "");
}
say(`The demo keeps everything in ${folder}. Delete that folder to start afresh.`);
openApp({ COPPICE_HOME: home });
