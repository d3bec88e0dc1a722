// A line's text, cut wherever its syntax or its difference from its partner changes.
import { diffArrays } from "diff";
import type { Token } from "../../markdown/highlight";
import type { Line } from "./blocks";

const LONGEST_COMPARED = 1000;
const WORDS = /[\p{Ll}\p{Lu}\p{N}_]+|\s+|./gu;

export interface Piece extends Token {
  changed?: boolean;
}

/** A line with little in common with its partner is marked nowhere, since that would be everywhere. */
function changedSpans({ text, partner }: Line): [number, number][] {
  if (!partner || text.length + partner.text.length > LONGEST_COMPARED) return [];
  const spans: [number, number][] = [];
  let [at, shared] = [0, 0];
  for (const { value, added, removed } of diffArrays(partner.text.match(WORDS) ?? [], text.match(WORDS) ?? [])) {
    const words = removed ? "" : value.join("");
    if (added) spans.push([at, at + words.length]);
    else shared += words.trim().length;
    at += words.length;
  }
  return shared * 3 >= Math.min(text.trim().length, partner.text.trim().length) ? spans : [];
}

export function toPieces(line: Line, tokens: Token[] = [{ text: line.text }]): Piece[] {
  const spans = changedSpans(line);
  let start = 0;
  return tokens.flatMap(({ text, syntax }) => {
    const [from, to] = [start, (start += text.length)];
    const cuts = [from, ...spans.flat().filter((cut) => cut > from && cut < to), to];
    return cuts.slice(1).map((end, at) => ({
      text: text.slice(cuts[at]! - from, end - from),
      syntax,
      changed: spans.some(([first, last]) => first <= cuts[at]! && end <= last),
    }));
  });
}
