import type { Item, ToolKind } from "../api/generated";
import { count } from "../format/format";

export type Row =
  { type: "item"; key: string; item: Item; nested?: boolean } | { type: "group"; key: string; items: Item[] };

/** Calls that only look around. A run of them is one line, while each edit and command keeps its own. */
const LOOKING: Partial<Record<ToolKind, (times: number) => string>> = {
  read: (times) => `read ${count(times, "file")}`,
  search: (times) => `ran ${count(times, "search", "searches")}`,
  fetch: (times) => `fetched ${count(times, "page")}`,
};

const looksAround = ({ tool }: Item) => tool !== undefined && tool.kind in LOOKING;

/** An open group is followed by its calls as rows of their own, so that a long one is virtualised too. */
export function toRows(items: readonly Item[], opened: ReadonlySet<string>): Row[] {
  const runs: Item[][] = [];
  for (const item of items.filter(isShown)) {
    const run = runs.at(-1);
    if (run && looksAround(run[0]!) && looksAround(item)) run.push(item);
    else runs.push([item]);
  }
  return runs.flatMap((run): Row[] => {
    const rows = run.map((item): Row => ({ type: "item", key: String(item.id), item, nested: run.length > 1 }));
    if (run.length === 1) return rows;
    const key = `group-${run[0]!.id}`;
    return [{ type: "group", key, items: run }, ...(opened.has(key) ? rows : [])];
  });
}

function isShown({ kind, text, approval }: Item, at: number, items: readonly Item[]): boolean {
  if (approval) {
    const { request, outcome } = approval;
    // A waiting approval has its card by the composer; only a plan needs the transcript's room to be read.
    if (request.type === "plan") return true;
    // The call's own line already says that it ran.
    const repeatsCall = outcome === "allowed" && request.type !== "questions" && items[at - 1]?.kind === "tool";
    return outcome !== undefined && !repeatsCall;
  }
  return (kind !== "assistant" && kind !== "thinking") || Boolean(text && /\S/.test(text));
}

export function summarise(items: readonly Item[]): string {
  const kinds = items.map(({ tool }) => tool!.kind);
  const summary = [...new Set(kinds)]
    .map((kind) => LOOKING[kind]!(kinds.filter((each) => each === kind).length))
    .join(", ");
  return summary.charAt(0).toUpperCase() + summary.slice(1);
}
