/** A path as a message names it. */
export const mention = (path: string) => (/\s/.test(path) ? `@"${path}"` : `@${path}`);

/** The `@` word that ends at the caret. */
export function mentionAt(text: string, caret: number) {
  const query = /(?:^|\s)@([^\s"]*)$/.exec(text.slice(Math.max(0, caret - 200), caret))?.[1];
  return query === undefined ? undefined : { query, start: caret - query.length - 1 };
}
