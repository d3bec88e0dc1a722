// Tokens become elements directly. No HTML string is ever made, so nothing that an agent writes can become markup.
import type { MarkedToken, Token, Tokens } from "marked";
import { h, type ComponentChildren } from "preact";
import { useErrorBoundary, useMemo, useState } from "preact/hooks";
import { openUrl } from "../api/shell";
import { reportFailure } from "../toasts/toasts";
import { BlockReader } from "./blocks";
import { CodeBlock } from "./CodeBlock";
import styles from "./Markdown.module.css";

/** Text that is nested too deeply to be read as Markdown is shown as it is. */
export function Markdown({ text }: { text: string }) {
  const [unreadable] = useErrorBoundary();
  return <div class={styles.prose}>{unreadable ? <p>{text}</p> : <Blocks text={text} />}</div>;
}

function Blocks({ text }: { text: string }) {
  const [reader] = useState(() => new BlockReader());
  const blocks = useMemo(() => reader.read(text), [text]);
  return (
    <>
      {blocks.map((token) => (
        <Block token={token} />
      ))}
    </>
  );
}

function Block({ token }: { token: Token }) {
  return useMemo(() => <>{show(token)}</>, [token]);
}

const showAll = (tokens: Token[]) => tokens.map(show);

function show(any: Token): ComponentChildren {
  const token = any as MarkedToken;
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{showAll(token.tokens)}</p>;
    case "heading":
      return h(`h${Math.min(token.depth + 1, 6)}`, null, showAll(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, showAll(token.tokens));
    case "hr":
    case "br":
      return h(token.type, null);
    case "list":
      return token.ordered ? (
        <ol start={Number(token.start)}>{showAll(token.items)}</ol>
      ) : (
        <ul>{showAll(token.items)}</ul>
      );
    case "list_item":
      return <li data-task={token.task || undefined}>{showAll(token.tokens)}</li>;
    case "checkbox":
      return <input type="checkbox" disabled checked={token.checked} aria-label={token.checked ? "Done" : "To do"} />;
    case "table":
      return <Table table={token} />;
    case "code":
      return (
        <CodeBlock
          code={token.text}
          language={token.lang?.split(/\s/)[0]}
          finished={/\n\s*(```+|~~~+)\s*$/.test(token.raw.slice(-80))}
        />
      );
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return <Link href={token.href}>{showAll(token.tokens)}</Link>;
    case "image":
      return <Link href={token.href}>Image: {token.text || token.href}</Link>;
    case "html":
      return token.block ? <p>{token.text.trimEnd()}</p> : token.text;
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? showAll(token.tokens) : token.text.replace(/&#?\w{1,32};/g, decodeEntity);
  }
}

function decodeEntity(entity: string): string {
  return new DOMParser().parseFromString(`<pre>.${entity}`, "text/html").body.textContent.slice(1);
}

/** It has no `href`, so no click, drag or menu can take the window itself to the address. */
function Link({ href, children }: { href: string; children: ComponentChildren }) {
  if (!/^(https?|mailto):/i.test(href)) return <span title={href}>{children}</span>;
  const open = () => openUrl(href).catch(reportFailure("Could not open the link"));
  return (
    <span role="link" tabIndex={0} title={href} onClick={open} onKeyDown={({ key }) => key === "Enter" && open()}>
      {children}
    </span>
  );
}

function Table({ table }: { table: Tokens.Table }) {
  const row = (cells: Tokens.TableCell[]) => (
    <tr>
      {cells.map(({ header, align, tokens }) =>
        h(header ? "th" : "td", { style: { textAlign: align ?? "left" } }, showAll(tokens)),
      )}
    </tr>
  );
  return (
    <div class={styles.table}>
      <table>
        <thead>{row(table.header)}</thead>
        <tbody>{table.rows.map(row)}</tbody>
      </table>
    </div>
  );
}
