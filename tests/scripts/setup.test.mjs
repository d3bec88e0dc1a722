// The set-up scripts on a pretend machine: its PATH holds only stand-ins, which record how they were called.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/shell.mjs";
import { Sandbox } from "../support/sandbox.mjs";

function machine(t, programs) {
  const sandbox = new Sandbox();
  t.after(() => sandbox.close());
  const [bin, calls] = ["bin", "calls"].map((name) => join(sandbox.root, name));
  mkdirSync(bin);
  writeFileSync(calls, "");
  symlinkSync("/usr/bin/env", join(bin, "env"));
  for (const [name, body] of Object.entries(programs)) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  function node(script, env) {
    const options = { cwd: root, encoding: "utf8", env: { PATH: bin, HOME: sandbox.root, CALLS: calls, ...env } };
    const result = spawnSync(process.execPath, ["--input-type=module", "--eval", script], options);
    return { ...result, calls: readFileSync(calls, "utf8").split("\n").filter(Boolean) };
  }
  return { node, bin, folder: sandbox.root };
}

const installAs = (uid) => `
  import { toBuild } from "./scripts/setup/needs.mjs";
  import { installSystemPackages } from "./scripts/setup/system.mjs";
  process.getuid = () => ${uid};
  installSystemPackages(toBuild);`;

const withoutWebKit = { cc: "", "pkg-config": 'test "$1" != webkit2gtk-4.1 || test -e "$HOME/installed"' };
const aptGet = 'echo "apt-get $*" >> "$CALLS"; test "$1" = update || : > "$HOME/installed"';
const aptCalls = ["apt-get update", "apt-get install --yes --no-install-recommends libwebkit2gtk-4.1-dev"];

test("installs only what is missing, says so, and does nothing the second time", (t) => {
  const { node } = machine(t, { ...withoutWebKit, "apt-get": aptGet });
  const first = node(installAs(0));
  assert.equal(first.status, 0);
  assert.match(first.stderr, /Installing system packages with apt-get: libwebkit2gtk-4.1-dev\n/);
  assert.deepEqual(first.calls, aptCalls);
  const second = node(installAs(0));
  assert.deepEqual([second.status, second.stderr, second.calls], [0, "", aptCalls]);
});

test("goes through sudo for an ordinary user", (t) => {
  const { node } = machine(t, { ...withoutWebKit, "apt-get": aptGet, sudo: 'echo sudo >> "$CALLS"; exec "$@"' });
  const { status, calls } = node(installAs(1000));
  assert.deepEqual([status, calls], [0, ["sudo", aptCalls[0], "sudo", aptCalls[1]]]);
});

test("gives the command to run when there is no sudo", (t) => {
  const { status, stderr, calls } = machine(t, { ...withoutWebKit, "apt-get": aptGet }).node(installAs(1000));
  assert.deepEqual([status, calls], [1, []]);
  assert.match(stderr, /Run this as root.*\n.*apt-get install .* libwebkit2gtk-4.1-dev/);
});

test("names what is missing on a distribution that it does not know", (t) => {
  const { status, stderr } = machine(t, withoutWebKit).node(installAs(0));
  assert.equal(status, 1);
  assert.match(stderr, /cannot install them here:\n {2}webkit2gtk-4.1 \(on Debian: libwebkit2gtk-4.1-dev\)\nInstall/);
});

/** A machine where the build has left these two programs. */
function built(t) {
  const { node, bin, folder } = machine(t, {
    cargo: 'echo "{\\"target_directory\\": \\"$HOME\\"}"',
    coppice: 'echo "coppice $*"',
    "coppice-desktop": "env",
  });
  symlinkSync(bin, join(folder, "release"));
  return { bin, open: (env) => node('import { openApp } from "./scripts/open.mjs"; openApp();', env) };
}

test("with no display, says so and shows the command line", (t) => {
  const { status, stdout, stderr } = built(t).open();
  assert.deepEqual([status, stdout], [0, "coppice --help\n"]);
  assert.match(stderr, /There is no display/);
});

test("the app does not inherit what npm set up for this repository", (t) => {
  const { bin, open } = built(t);
  const PATH = `${root}node_modules/.bin:/npm/node-gyp-bin:${bin}`;
  const { stdout } = open({
    DISPLAY: ":0",
    PATH,
    npm_config_local_prefix: root,
    npm_package_name: "coppice",
    OWN: "1",
  });
  const variables = stdout.split("\n").filter((line) => /^(npm_|PATH=|OWN=)/.test(line));
  assert.deepEqual(variables.toSorted(), ["OWN=1", `PATH=${bin}`]);
});
