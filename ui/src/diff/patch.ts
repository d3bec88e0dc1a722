export interface PatchLine {
  change: "added" | "removed" | "kept" | "gap";
  /** In the old file for a removed line, and otherwise in the new. */
  number?: number;
  /** For a line that is kept. */
  oldNumber?: number;
  text: string;
}

export function parsePatch(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let [before, after] = [1, 1];
  for (const line of patch.replace(/\r?\n$/, "").split(/\r?\n/)) {
    const text = line.slice(1);
    if (line.startsWith("@@")) {
      const starts = /-(\d+)\S* \+(\d+)/.exec(line);
      [before, after] = [Number(starts?.[1] ?? 1), Number(starts?.[2] ?? 1)];
      if (lines.length > 0) lines.push({ change: "gap", text: "" });
    } else if (line.startsWith("+")) {
      lines.push({ change: "added", number: after++, text });
    } else if (line.startsWith("-")) {
      lines.push({ change: "removed", number: before++, text });
    } else if (line.startsWith(" ")) {
      lines.push({ change: "kept", number: after++, oldNumber: before++, text });
    }
  }
  return lines;
}
