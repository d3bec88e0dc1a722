import { Lexer, type Token } from "marked";

/** More text can change the last block, and can join it to the one before, as with a list's next item. */
const OPEN_BLOCKS = 2;

/** Splits a growing text into blocks. Settled ones are not read again, and keep their identity. */
export class BlockReader {
  private settledText = "";
  private settled: Token[] = [];

  read(source: string): Token[] {
    const text = source.replace(/\r\n?/g, "\n");
    if (!text.startsWith(this.settledText)) this.forget();
    const fresh = Lexer.lex(text.slice(this.settledText.length));

    // A link definition bears on every block, before and after it.
    if (Object.keys(fresh.links).length > 0) {
      if (this.settled.length === 0) return fresh;
      this.forget();
      return Lexer.lex(text);
    }

    const blocks = [...this.settled, ...fresh];
    const firstOpen = fresh.filter(({ type }) => type !== "space").at(-OPEN_BLOCKS);
    for (const block of fresh.slice(0, firstOpen ? fresh.indexOf(firstOpen) : 0)) {
      if (!text.startsWith(block.raw, this.settledText.length)) break;
      this.settled.push(block);
      this.settledText += block.raw;
    }
    return blocks;
  }

  private forget() {
    this.settledText = "";
    this.settled = [];
  }
}
