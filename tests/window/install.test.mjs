import { EventEmitter, once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launchWithProject, serve } from "./steps.mjs";

const AGENTS = "[aria-label=Agents]";
const manifest = { name: "@google/gemini-cli", version: "9.8.7", bin: { gemini: "cli.js" } };

function packAgent(app) {
  const folder = join(app.root, "package");
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  writeFileSync(join(folder, "cli.js"), `#!/bin/sh\necho ${manifest.version}\n`);
  app.run("tar", ["czf", "agent.tgz", "package"]);
  return readFileSync(join(app.root, "agent.tgz"));
}

test("a missing agent is installed with progress, and a failed install says why", async (t) => {
  const gate = new EventEmitter();
  const released = once(gate, "open");
  let tarball;
  const registry = await serve(t, async ({ url }, response) => {
    if (url === "/agent.tgz") return response.end(await released.then(() => tarball));
    if (!url.includes("gemini")) return response.writeHead(404).end("{}");
    const versions = { [manifest.version]: { ...manifest, dist: { tarball: `${registry}/agent.tgz` } } };
    response.end(JSON.stringify({ name: manifest.name, "dist-tags": { latest: manifest.version }, versions }));
  });
  const app = await launchWithProject(t, {
    prepare(sandbox) {
      tarball = packAgent(sandbox);
      writeFileSync(join(sandbox.env.HOME, ".npmrc"), `registry=${registry}\nupdate-notifier=false\n`);
    },
  });

  await app.click('[aria-label^="Install Codex"]');
  await app.waitForText("404", `${AGENTS} [role=alert]`);

  await app.click('[aria-label^="Install Gemini"]');
  await app.waitForText(`Downloading ${manifest.name}`, `${AGENTS} [role=status]`);
  gate.emit("open");
  await app.waitForText("Version 9.8.7", AGENTS);
});
