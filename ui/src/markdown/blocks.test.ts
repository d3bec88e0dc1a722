import { Lexer } from "marked";
import { expect, test } from "vitest";
import { BlockReader } from "./blocks";

const SAMPLES = [
  "# Title\n\nA *paragraph*\nof two lines.\n\nSetext\n===\n\n---\n\n> quoted\nlazily\n\nEnd",
  "Steps:\n\n1. one\n\n2. two\n   - nested\n\n   more of two\n\n3. three\n\nDone\n\n- [x] a\n- [ ] b\n",
  "Before\n\n```js\nconst a = 1;\n\n\n# not a heading\n\n- nor a list\n```\n\n    indented\n\n    code\n\nAfter",
  "Intro\n\n| a | b |\n|---|--:|\n| 1 | 2 |\n\n<div>\n\nraw\n\n</div>\n\n<!-- a\n\nb\n\nc -->\n\nend",
  "See [the docs][d].\n\nOne\n\nTwo\n\nThree\n\n[d]: https://example.com\n\nAnd [again][d].",
  "Windows\r\n\r\nline\r\nends\r\n\r\n- a\r\n- b\r\n\r\nEnd\r\n",
];

test.each(SAMPLES)("streamed a character at a time, %j reads as it does whole", (sample) => {
  const reader = new BlockReader();
  for (let end = 1; end <= sample.length; end++) {
    const text = sample.slice(0, end);
    expect([...reader.read(text)]).toEqual([...Lexer.lex(text)]);
  }
});

test("settled blocks are not read again", () => {
  const reader = new BlockReader();
  const [first] = reader.read("One\n\nTwo\n\nThree");
  expect(reader.read("One\n\nTwo\n\nThree and more\n\nFour")[0]).toBe(first);
});

test("a text that was replaced is read afresh", () => {
  const reader = new BlockReader();
  reader.read("One\n\nTwo\n\nThree");
  expect(reader.read("Other")).toMatchObject([{ type: "paragraph", text: "Other" }]);
});
