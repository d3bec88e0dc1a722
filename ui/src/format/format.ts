export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount} ${amount === 1 ? one : many}`;
}

function scaled(amount: number, units: string[]): string {
  let step = 0;
  for (; amount >= 999.5 && step < units.length - 1; step++) amount /= 1000;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))}${units[step]}`;
}

export const bytes = (amount: number) => scaled(amount, [" B", " kB", " MB", " GB", " TB"]);
export const tokens = (amount: number) => scaled(amount, ["", "k", "M", "B"]);
export const dollars = (amount: number) => (amount > 0 && amount < 0.005 ? "<$0.01" : `$${amount.toFixed(2)}`);

export const timeOfDay = (millis: number) => new Date(millis).toLocaleTimeString([], { timeStyle: "short" });

let dateAndTimeFormat: Intl.DateTimeFormat | undefined;

export function dateAndTime(millis: number): string {
  dateAndTimeFormat ??= new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });
  return dateAndTimeFormat.format(millis);
}

export function folderName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** A whole commit id is cut short, and a branch's name is left alone. */
export const shortRef = (ref: string) => (/^[0-9a-f]{40,}$/.test(ref) ? ref.slice(0, 7) : ref);

/** Shortens the paths in `text` that lie under `folder`. */
export const relativeTo = (folder: string, text: string) => text.replaceAll(`${folder}/`, "");
