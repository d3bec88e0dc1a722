import type { Mail } from "../api/generated";

/** One for each recipient. */
export type Copies = [Mail, ...Mail[]];

/** The copies of one message are stored in one commit. */
const TOGETHER_MS = 50;

function isCopy(copies: Copies, { from, to, kind, text, createdAt }: Mail): boolean {
  const [first] = copies;
  const same = first.from === from && first.kind === kind && first.text === text;
  return same && createdAt - first.createdAt < TOGETHER_MS && copies.every((copy) => copy.to !== to);
}

/** The engine keeps a message to everyone as a copy for each, which the timeline shows as one. */
export function toMessages(mail: Iterable<Mail>): Copies[] {
  const messages: Copies[] = [];
  for (const letter of mail) {
    const last = messages.at(-1);
    if (last && isCopy(last, letter)) last.push(letter);
    else messages.push([letter]);
  }
  return messages;
}

export const involves = (copies: Copies, handle: string) =>
  copies.some(({ from, to }) => from === handle || to === handle);

/** The page that ends with the message `lastId`, or else the latest. Pinned by an id, it stays still as mail arrives. */
export function pageOf(messages: Copies[], size: number, lastId?: string) {
  const end =
    (lastId && messages.findLastIndex((copies) => copies.some(({ id }) => id === lastId)) + 1) || messages.length;
  const start = Math.max(0, end - size);
  return {
    shown: messages.slice(start, end),
    /** The `lastId` of the page before. */
    earlier: messages[start - 1]?.[0].id,
    /** The `lastId` of the page after, unless that is the latest. */
    later: end + size < messages.length ? messages[end + size - 1]![0].id : undefined,
    isLatest: end === messages.length,
  };
}
