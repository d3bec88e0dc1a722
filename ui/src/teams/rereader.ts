/** Reads again what has changed: at once, and then at most once each `restMs`, however often it changes. */
export function rereader<Id>(read: (ids: Id[]) => Promise<unknown>, restMs: number): (ids: Id[]) => void {
  const stale = new Set<Id>();
  let busy = false;

  async function next() {
    const ids = [...stale];
    stale.clear();
    busy = ids.length > 0;
    if (busy) await read(ids).finally(() => setTimeout(next, restMs));
  }

  return (ids) => {
    for (const id of ids) stale.add(id);
    if (!busy) void next();
  };
}
