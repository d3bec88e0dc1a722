import { Bot, FilePen, FileText, Globe, Search, SquareTerminal, Wrench, type LucideIcon } from "lucide-preact";
import type { Item, ToolCall, ToolKind } from "../api/generated";
import { Output } from "../components/Output";
import { Diff } from "../diff/Diff";
import { LineCounts } from "../diff/LineCounts";
import { relativeTo } from "../format/format";
import { Fold, type Folding } from "./Fold";
import styles from "./Items.module.css";
import { asOutput, LongText } from "./LongText";
import { summarise } from "./rows";

/** `doing` is also used for a call that failed or was cancelled, of which `done` would not be true. */
const KINDS: Record<ToolKind, { icon: LucideIcon; doing?: string; done?: string }> = {
  read: { icon: FileText, doing: "Read", done: "Read" },
  edit: { icon: FilePen, doing: "Edit", done: "Edited" },
  execute: { icon: SquareTerminal, doing: "Run", done: "Ran" },
  search: { icon: Search, doing: "Search", done: "Searched" },
  fetch: { icon: Globe, doing: "Fetch", done: "Fetched" },
  agent: { icon: Bot, doing: "Subagent", done: "Subagent" },
  other: { icon: Wrench },
};

const SETUP = { icon: SquareTerminal, doing: "Setup:", done: "Setup:" };

const LONGEST_WHOLE_TITLE = 60;

const lastLines = (text: string) => text.slice(-2000).trimEnd().split("\n").slice(-4).join("\n");

interface Props extends Folding {
  item: Item;
  tool: ToolCall;
  cwd: string;
  /** The session waits for the user, so a call that has not ended may not have begun. */
  waiting: boolean;
}

export function ToolItem({ item, tool, cwd, waiting, ...folding }: Props) {
  const isSetup = !item.runId && tool.title.startsWith("Setup: ");
  const { icon, doing, done } = isSetup ? SETUP : KINDS[tool.kind];
  const title = relativeTo(cwd, tool.title);
  const subject = doing && title.startsWith(`${doing} `) ? title.slice(doing.length + 1) : title;
  const input = tool.input ?? (title.length > LONGEST_WHOLE_TITLE && tool.kind === "execute" ? tool.title : undefined);
  const live = tool.status === "running" && !folding.open && item.textBytes === undefined && item.text;
  return (
    <>
      <Fold
        icon={icon}
        label={tool.status === "completed" ? done : doing}
        subject={tool.kind === "execute" ? <code>{subject}</code> : subject}
        note={
          <>
            {tool.diffs.length > 0 && <LineCounts diffs={tool.diffs} />}
            <Status tool={tool} waiting={waiting && !item.text} />
          </>
        }
        bare={!input && !item.text && tool.diffs.length === 0}
        {...folding}
      >
        {input && <Output text={input} label="Input" />}
        {tool.diffs.map((diff) => (
          <Diff diff={diff} cwd={cwd} />
        ))}
        {item.text && (tool.diffs.length === 0 || tool.status !== "completed") && (
          <LongText item={item} show={asOutput} />
        )}
      </Fold>
      {live && (
        <div class={styles.live}>
          <Output text={lastLines(live)} label="Latest output" tail />
        </div>
      )}
    </>
  );
}

function Status({ tool: { status, exitCode }, waiting }: { tool: ToolCall; waiting: boolean }) {
  if (exitCode)
    return (
      <span class={styles.status} data-tone="error">
        exit {exitCode}
      </span>
    );
  if (status === "completed") return null;
  return (
    <span class={styles.status} data-tone={status === "failed" ? "error" : "info"}>
      {status !== "running" ? status : waiting ? "waiting" : "in progress"}
    </span>
  );
}

export function ToolGroup({ items, cwd, ...folding }: Folding & { items: Item[]; cwd: string }) {
  const running = items.findLast(({ tool }) => tool?.status === "running")?.tool;
  const failed = items.filter(({ tool }) => tool?.status === "failed").length;
  return (
    <Fold
      icon={KINDS[items[0]!.tool!.kind].icon}
      label={summarise(items)}
      subject={running && relativeTo(cwd, running.title)}
      note={
        failed > 0 && (
          <span class={styles.status} data-tone="error">
            {failed} failed
          </span>
        )
      }
      {...folding}
    />
  );
}
