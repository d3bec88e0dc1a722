import { common, createLowlight } from "lowlight";
import type { ComponentChildren } from "preact";

const lowlight = createLowlight(common);

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

const syntaxOf = ({ properties }: Node & { type: "element" }) =>
  (properties.className as string[])[0]?.replace("hljs-", "");

export function highlight(code: string, language: string): ComponentChildren {
  return lowlight.registered(language) ? lowlight.highlight(language, code).children.map(show) : code;
}

function show(node: Node): ComponentChildren {
  if (node.type === "text") return node.value;
  if (node.type !== "element") return null;
  return <span data-syntax={syntaxOf(node)}>{node.children.map(show)}</span>;
}

export interface Token {
  text: string;
  syntax?: string;
}

/** A list of tokens for each line. */
export function tokenise(code: string, language: string): Token[][] | undefined {
  if (!code || !lowlight.registered(language)) return undefined;
  const lines: Token[][] = [[]];
  function visit(node: Node, syntax?: string) {
    if (node.type === "element") node.children.forEach((child) => visit(child, syntaxOf(node)));
    if (node.type !== "text") return;
    node.value
      .split("\n")
      .forEach((text, at) => (at > 0 ? lines.push([{ text, syntax }]) : lines.at(-1)!.push({ text, syntax })));
  }
  lowlight.highlight(language, code).children.forEach((node) => visit(node));
  return lines;
}
