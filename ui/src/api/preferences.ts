import { load } from "@tauri-apps/plugin-store";

const open = () => load("preferences.json");

/** Empty when the file is missing or damaged. */
export async function readPreferences(): Promise<Record<string, unknown>> {
  try {
    return Object.fromEntries(await (await open()).entries());
  } catch {
    return {};
  }
}

export async function writePreference(key: string, value: unknown): Promise<void> {
  const store = await open();
  await store.set(key, value);
  await store.save();
}
