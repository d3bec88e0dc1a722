// Drives the real desktop app through WebDriver, on a display and a bus of its own.
//
//   const app = await launch(t);
//   await app.type("textarea", "Fix the login{Enter}");
//   await app.waitForText("Done");
//
// A target is a CSS selector, or `{ css, text }` for the innermost visible match that contains the text.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { builtProgram } from "../../scripts/cargo.mjs";
import { connectToEngine } from "../support/engine.mjs";
import { Sandbox, stop } from "../support/sandbox.mjs";
import { childrenOf, isRunning } from "../support/processes.mjs";
import { until } from "../support/wait.mjs";

export { until };

const program = process.env.COPPICE_DESKTOP ?? builtProgram("debug", "coppice-desktop");
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
// prettier-ignore
const KEYS = {
  Backspace: "\uE003", Tab: "\uE004", Enter: "\uE006", Shift: "\uE008", Control: "\uE009", Alt: "\uE00A",
  Escape: "\uE00C", Space: " ", PageUp: "\uE00E", PageDown: "\uE00F", End: "\uE010", Home: "\uE011",
  ArrowLeft: "\uE012", ArrowUp: "\uE013", ArrowRight: "\uE014", ArrowDown: "\uE015", Delete: "\uE017", F2: "\uE032",
  F8: "\uE038",
};

/**
 * Opens the app, and closes it when the test `t`, if given, ends.
 * Options: `config` and `env` as for Sandbox; `preferences`; `prepare(app)`, which runs before the app starts.
 */
export async function launch(t, { prepare, preferences, env, ...options } = {}) {
  const app = new App({ ...options, env: { COPPICE_UI_DIR: process.env.COPPICE_UI_DIR, ...env } });
  t?.after(() => app.close());
  if (preferences) {
    mkdirSync(dirname(app.preferencesFile));
    writeFileSync(app.preferencesFile, JSON.stringify(preferences));
  }
  await app.startDesktop();
  await prepare?.(app);
  await app.open();
  return app;
}

/** Runs in the page. */
function matching(target) {
  const { css = "body *", text = "" } = typeof target === "string" ? { css: target } : target;
  const found = [...document.querySelectorAll(css)].filter(
    (element) => element.getClientRects().length > 0 && element.textContent.includes(text),
  );
  return text ? found.filter((outer) => !found.some((inner) => inner !== outer && outer.contains(inner))) : found;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

class App extends Sandbox {
  preferencesFile = join(this.home, "window/preferences.json");
  #driver;
  #address;
  #engine;

  async open() {
    const port = await freePort();
    const options = { env: { TAURI_WEBVIEW_AUTOMATION: "true" }, stdio: ["ignore", "inherit", "inherit"] };
    this.#driver = this.spawn("WebKitWebDriver", [`--port=${port}`, "--host=127.0.0.1"], options);
    this.#address = `http://127.0.0.1:${port}`;
    await until("WebDriver to listen", () => this.webdriver("GET", "/status"));
    const capabilities = { alwaysMatch: { "webkitgtk:browserOptions": { binary: program, args: [] } } };
    const { sessionId } = await this.webdriver("POST", "/session", { capabilities });
    this.#address += `/session/${sessionId}`;
    await this.waitFor(() => location.protocol === "tauri:" && document.readyState === "complete");
  }

  /** Quits as the system would ask it to. With "SIGKILL" it is a crash. */
  async quit(signal = "SIGTERM") {
    this.#engine?.close();
    this.#engine = undefined;
    for (const pid of childrenOf(this.#driver.pid)) {
      process.kill(pid, signal);
      await until("the app to exit", () => !isRunning(pid));
    }
    await stop(this.#driver);
  }

  async relaunch(signal) {
    await this.quit(signal);
    await this.open();
  }

  async close() {
    try {
      if (this.#driver) await this.quit();
    } finally {
      await super.close();
    }
  }

  /** Calls the engine on its socket, as another client would. */
  async call(method, params) {
    this.#engine ??= await until("the engine to listen", () => connectToEngine(this.home));
    return this.#engine.call(method, params);
  }

  /** Any WebDriver command, by its path below the session. */
  async webdriver(method, path, body) {
    const request = { method, body: body && JSON.stringify(body), signal: AbortSignal.timeout(90_000) };
    const response = await fetch(this.#address + path, request);
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${value.error}: ${value.message} (${path})`);
    return value;
  }

  /** Runs a function, which may be async, in the page. It sees its arguments and none of the test's variables. */
  execute(fn, ...args) {
    return this.webdriver("POST", "/execute/sync", { script: `return (${fn})(...arguments)`, args });
  }

  /** Resolves to the first truthy value that the function gives in the page. */
  waitFor(fn, ...args) {
    return this.#until(`${fn} with ${JSON.stringify(args)}`, () => this.execute(fn, ...args));
  }

  waitForText(text, css = "body") {
    return this.find({ css, text });
  }

  waitUntilGone(target) {
    return this.#until(`${JSON.stringify(target)} to go`, async () => (await this.findAll(target)).length === 0);
  }

  /** The elements that match now. They can be passed to `execute`. */
  findAll(target) {
    return this.execute(matching, target);
  }

  /** Waits for the first match. */
  find(target) {
    return this.#withElement(target, (element) => element);
  }

  /** The text of each element that matches now. */
  texts(target) {
    return this.execute(`(target) => (${matching})(target).map((element) => element.innerText.trim())`, target);
  }

  click(target) {
    return this.#withElement(target, (element) => this.webdriver("POST", `/element/${element[ELEMENT]}/click`, {}));
  }

  /** Focuses the target and types. A name in braces, such as `{Enter}`, is that key. */
  async type(target, text) {
    const element = await this.find(target);
    const keys = text.replace(/\{(\w+)\}/g, (whole, name) => KEYS[name] ?? whole);
    await this.webdriver("POST", `/element/${element[ELEMENT]}/value`, { text: keys });
  }

  /** Presses a chord, such as "Control+k", wherever the focus is. */
  async press(chord) {
    const keys = chord.split("+").map((name) => KEYS[name] ?? name);
    const actions = [
      ...keys.map((value) => ({ type: "keyDown", value })),
      ...keys.toReversed().map((value) => ({ type: "keyUp", value })),
    ];
    await this.webdriver("POST", "/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  /** The menu bar takes a little of the height. */
  async resize(width, height) {
    this.run("xdotool", ["search", "--name", "^Coppice$", "windowsize", String(width), String(height)]);
    await this.waitFor((...size) => innerWidth === size[0] && Math.abs(innerHeight - size[1]) < 50, width, height);
  }

  async screenshot(file) {
    writeFileSync(file, await this.webdriver("GET", "/screenshot"), "base64");
  }

  /** Finds the element anew for each try, since the page may have replaced it. */
  async #withElement(target, act) {
    const [result] = await this.#until(JSON.stringify(target), async () => {
      const [element] = await this.findAll(target);
      return element && [await act(element)];
    });
    return result;
  }

  async #until(what, check) {
    try {
      return await until(what, check, { timeout: 30_000 });
    } catch (error) {
      const shown = await this.execute(() => document.body.innerText.slice(-2000)).catch(String);
      throw new Error(`${error.message}\nThe window shows:\n${shown}`, { cause: error });
    }
  }
}
