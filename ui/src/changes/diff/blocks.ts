// A file's diff in blocks of a few dozen rows, which are what the list draws and leaves out.
import { parsePatch, type PatchLine } from "../../diff/patch";

const ROWS_A_BLOCK = 40;

export interface Line extends PatchLine {
  /** The line that this one replaces, or is replaced by. */
  partner?: Line;
}

/** One line in a unified diff, and the old and the new side in a split one. */
export type Row = (Line | undefined)[];

export interface Block {
  /** Set on a hunk's first block. */
  hunk?: number;
  rows: Row[];
}

function hunksOf(patch: string): Line[][] {
  const hunks: Line[][] = [[]];
  for (const line of parsePatch(patch)) {
    if (line.change === "gap") hunks.push([]);
    else hunks.at(-1)!.push(line);
  }
  return hunks;
}

function paired(lines: Line[]): Row[] {
  const rows: Row[] = [];
  let waiting = 0;
  for (const line of lines) {
    if (line.change === "added" && waiting > 0) {
      const row = rows.at(-waiting--)!;
      row[1] = line;
      [row[0]!.partner, line.partner] = [line, row[0]];
    } else {
      waiting = line.change !== "removed" ? 0 : rows.at(-1)?.[1] ? 1 : waiting + 1;
      rows.push([line.change === "added" ? undefined : line, line.change === "removed" ? undefined : line]);
    }
  }
  return rows;
}

export function toBlocks(patch: string, split: boolean): Block[] {
  return hunksOf(patch).flatMap((lines, hunk) => {
    const pairs = paired(lines);
    const rows = split ? pairs : lines.map((line) => [line]);
    return Array.from({ length: Math.ceil(rows.length / ROWS_A_BLOCK) }, (_, at) => ({
      hunk: at === 0 ? hunk : undefined,
      rows: rows.slice(at * ROWS_A_BLOCK, (at + 1) * ROWS_A_BLOCK),
    }));
  });
}
