import { useMemo, useReducer } from "preact/hooks";
import { asProblem, call } from "../../api/client";
import type { ChangedFile, Problem, SessionKey } from "../../api/generated";
import { toBlocks, type Block } from "./blocks";

const WHOLE_FILE = 1 << 24;
/** A diff of more lines has its start fetched and drawn first. */
const LONG_DIFF = 2000;
const FIRST_LINES = 200;

interface Entry {
  patch?: string;
  problem?: Problem;
  blocks?: { split: boolean; all: Block[] };
}

const nameOf = ({ before, after }: ChangedFile, whole: boolean) => `${before} ${after} ${whole}`;

/** Diffs are fetched as their files come into view. One is named by its two sides, so it never goes stale. */
export function usePatches(sessionKey: SessionKey) {
  const [version, arrived] = useReducer((count: number) => count + 1, 0);
  const entries = useMemo(() => new Map<string, Entry>(), [sessionKey]);

  async function fetch(wanted: ChangedFile[], whole: boolean) {
    const missing = wanted.filter((file) => !entries.has(nameOf(file, whole)));
    if (missing.length === 0) return;
    for (const file of missing) entries.set(nameOf(file, whole), {});
    if (missing.some(({ added, removed }) => added + removed > LONG_DIFF)) {
      await load(missing, whole, FIRST_LINES);
      await new Promise(requestAnimationFrame);
    }
    await load(missing, whole);
  }

  async function load(missing: ChangedFile[], whole: boolean, firstLines?: number) {
    const files = missing.map(({ before, after }) => ({ before, after }));
    const context = whole ? WHOLE_FILE : undefined;
    try {
      const { patches } = await call("changes.patches", { sessionKey, files, context, firstLines });
      missing.forEach((file, at) =>
        at < patches.length
          ? entries.set(nameOf(file, whole), { patch: patches[at] })
          : entries.delete(nameOf(file, whole)),
      );
    } catch (error) {
      for (const file of missing) entries.set(nameOf(file, whole), { problem: asProblem(error) });
    }
    arrived(undefined);
  }

  function blocksOf(file: ChangedFile, whole: boolean, split: boolean): Block[] | undefined {
    const entry = entries.get(nameOf(file, whole));
    if (entry?.patch === undefined) return undefined;
    if (entry.blocks?.split !== split) entry.blocks = { split, all: toBlocks(entry.patch, split) };
    return entry.blocks.all;
  }

  const problemOf = (file: ChangedFile, whole: boolean) => entries.get(nameOf(file, whole))?.problem;
  const retry = (file: ChangedFile, whole: boolean) => entries.delete(nameOf(file, whole)) && fetch([file], whole);
  return { version, fetch, blocksOf, problemOf, retry };
}
