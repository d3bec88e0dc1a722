import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** When each window of the app in `home` drew its first usable frame, in milliseconds since the epoch. */
export function readyTimes(home) {
  const folder = join(home, "logs");
  if (!existsSync(folder)) return [];
  const log = readdirSync(folder).map((file) => readFileSync(join(folder, file), "utf8"));
  return [...log.join("").matchAll(/^(\S+) .*the window is ready/gm)].map(([, time]) => Date.parse(time));
}
