import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { home } from "./settings.mjs";

export class Conversation {
  /** @type {string} */
  id = randomUUID();
  /** @type {{ role: "user" | "agent", text: string }[]} */
  history = [];
  model = "small";
  mode = "default";
  cost = 0;
  wasLimited = false;
  /** @type {string[]} A script for each of the prompts to come. */
  later = [];

  /** @param {string} id */
  static load(id) {
    const path = home && join(home, `${id}.json`);
    if (!path || !existsSync(path)) return undefined;
    return /** @type {Conversation} */ (Object.assign(new Conversation(), JSON.parse(readFileSync(path, "utf8"))));
  }

  /**
   * @param {"user" | "agent"} role
   * @param {string} text
   */
  remember(role, text) {
    this.history.push({ role, text });
    this.save();
  }

  save() {
    if (!home) return;
    const path = join(home, `${this.id}.json`);
    writeFileSync(`${path}.new`, JSON.stringify(this));
    renameSync(`${path}.new`, path);
  }
}
