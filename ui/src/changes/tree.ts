import type { ChangedFile } from "../api/generated";

export interface Branch {
  path: string;
  name: string;
  depth: number;
  /** Absent for a folder. */
  file?: ChangedFile;
}

/** In the files' own order. A folder that holds only another shares its row. */
export function toTree(files: readonly ChangedFile[], closed: ReadonlySet<string>, prefix = "", depth = 0): Branch[] {
  const nextName = ({ path }: ChangedFile, from: string) => /^[^/]*\/?/.exec(path.slice(from.length))![0];
  return [...Map.groupBy(files, (file) => nextName(file, prefix))].flatMap(([name, inside]): Branch[] => {
    const first = inside[0]!;
    if (!name.endsWith("/")) return [{ path: first.path, name, depth, file: first }];
    let path = prefix + name;
    for (
      let next = nextName(first, path);
      next.endsWith("/") && inside.every((file) => file.path.startsWith(path + next));
      next = nextName(first, path)
    )
      path += next;
    const folder = { path, name: path.slice(prefix.length, -1), depth };
    return closed.has(path) ? [folder] : [folder, ...toTree(inside, closed, path, depth + 1)];
  });
}
