// What a user does in most of these tests.
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { root } from "../../scripts/shell.mjs";
import { launch, until } from "./driver.mjs";

export const TASK = "textarea[aria-label=Task]";
export const MESSAGE = "textarea[aria-label=Message]";
export const AGENT_SAYS = "article[aria-label=Agent]";
export const APPROVAL = "[aria-label=Approval]";
export const TOASTS = "[aria-label=Notifications]";
export const SELECTED_TAB = "[role=tab][aria-selected=true]";

export const button = (text, within = "") => ({ css: `${within} button:enabled`, text });
export const labelled = (label) => `[aria-label^="${label}"]`;

export const valueOf = async (app, field) => app.execute((element) => element.value, await app.find(field));

/** Opens the app with a repository at `app.project`. */
export function launchWithProject(t, { files, prepare, ...options } = {}) {
  return launch(t, {
    ...options,
    prepare(app) {
      app.project = app.repository("shop", files);
      // Node and npm alone, since their folder may hold the developer's own agents.
      const bin = join(app.root, "bin");
      mkdirSync(bin);
      for (const name of ["node", "npm"]) symlinkSync(join(dirname(process.execPath), name), join(bin, name));
      app.env.PATH = `${bin}:${app.env.PATH}`;
      return prepare?.(app);
    },
  });
}

/** Starts a session as another client would, and waits for its tab to be shown. */
export async function openSession(app, title, params) {
  const created = await app.call("sessions.create", {
    agentId: "scripted",
    cwd: app.project,
    title,
    select: true,
    ...params,
  });
  await app.waitForText(title, SELECTED_TAB);
  return created;
}

export const untilIdle = (app) => app.waitUntilGone(`${SELECTED_TAB} [aria-label=Working]`);

/** Serves HTTP on the loopback address until the test ends, and gives its origin. */
export async function serve(t, handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

export async function choose(app, menu, item) {
  await app.click(`button${labelled(menu)}`);
  await app.click({ css: "[role^=menuitem]", text: item });
}

/** Runs the palette's first match. */
export async function command(app, name) {
  await app.press("Control+k");
  await app.type("dialog input", name);
  await app.waitForText(name, "[role=option][aria-selected=true]");
  await app.press("Enter");
}

/** Gives the project a bare remote, and the user a stand-in `gh` that knows `state`. */
export function onGithub(app, state) {
  app.git(app.root, "clone", "--bare", app.project, "remote");
  app.git(app.project, "remote", "add", "origin", join(app.root, "remote"));
  writeFileSync(join(app.env.HOME, "github.json"), JSON.stringify(state));
  writeFileSync(join(app.root, "bin/gh"), `#!/bin/sh\nexec node '${root}/tests/support/gh.mjs' "$@"\n`, {
    mode: 0o755,
  });
}

/** Puts the text in as a paste does, since a typed line break would send it. */
export async function paste(app, field, text) {
  await app.click(field);
  await app.execute((pasted) => document.execCommand("insertText", false, pasted), text);
}

export async function send(app, ...lines) {
  await paste(app, MESSAGE, lines.join("\n"));
  await app.press("Enter");
}

/** Types a path into the system's folder dialog, which `opener` opens. */
export async function pickFolder(app, opener, path) {
  await app.click(opener);
  const xdotool = (...args) => app.run("xdotool", args).trim();
  const dialog = await until("the folder dialog", () => xdotool("search", "--onlyvisible", "--name", "^Choose a"));
  xdotool("windowactivate", "--sync", dialog, "key", "alt+Home", "ctrl+l", "type", path);
  // GTK enables Open only once it has looked at the path.
  await until("the folder dialog to close", () => {
    if (xdotool("getactivewindow") !== dialog) return true;
    xdotool("key", "alt+o");
  });
}
