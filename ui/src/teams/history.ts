// A run's mail from some point on: what was there at first, the older pages read since, and all that has arrived.
import type { Event, GraphId, Mail, MailId } from "../api/generated";
import { MAIL_KEPT } from "../runs/details";

export interface MailHistory {
  /** Oldest first. */
  mail: ReadonlyMap<MailId, Mail>;
  /** There may be older mail. */
  more: boolean;
}

export const oldestOf = ({ mail }: MailHistory) => mail.values().next().value;

export function withOlder(page: Mail[], history?: MailHistory): MailHistory {
  const older = page.map((letter) => [letter.id, letter] as const);
  return { mail: new Map([...older, ...(history?.mail ?? [])]), more: page.length === MAIL_KEPT };
}

export function withEvents(run: GraphId, history: MailHistory, events: Event[]): MailHistory {
  const since = history.more ? oldestOf(history)!.createdAt : 0;
  let mail: Map<MailId, Mail> | undefined;
  for (const { event, data } of events) {
    if (event !== "mail.changed" || data.mail.run !== run) continue;
    // A change to mail that is older than what is held would otherwise pass for the newest.
    if (data.mail.createdAt > since || history.mail.has(data.mail.id))
      (mail ??= new Map(history.mail)).set(data.mail.id, data.mail);
  }
  return mail ? { ...history, mail } : history;
}
