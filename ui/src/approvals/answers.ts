import type { Question } from "../api/generated";

/** The user's reply to one question, so far. */
export interface Reply {
  picked: string[];
  own: string;
}

export const NO_REPLY: Reply = { picked: [], own: "" };

/** With one answer allowed, picking an option drops the user's own words. */
export function pick({ multiple }: Question, reply: Reply, label: string): Reply {
  if (!multiple) return { picked: [label], own: "" };
  const others = reply.picked.filter((picked) => picked !== label);
  return { ...reply, picked: others.length < reply.picked.length ? others : [...others, label] };
}

export function write({ multiple }: Question, reply: Reply, own: string): Reply {
  return { picked: multiple ? reply.picked : [], own };
}

export function answersOf(questions: Question[], replies: Reply[]): string[][] {
  return questions.map((_, at) => {
    const { picked, own } = replies[at] ?? NO_REPLY;
    return own.trim() ? [...picked, own.trim()] : picked;
  });
}
