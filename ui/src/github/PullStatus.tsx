import {
  ChevronDown,
  ChevronRight,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CircleX,
  GitPullRequest,
  RefreshCw,
} from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { call } from "../api/client";
import type { Pull, PullCheckState, WorktreeId } from "../api/generated";
import { openUrl } from "../api/shell";
import styles from "../changes/Changes.module.css";
import { Button, IconButton } from "../components/Button";
import { useLoad } from "../components/useLoad";
import { useOnReturn } from "../components/useOnReturn";
import { reportFailure } from "../toasts/toasts";

const PENDING_LOOK_MS = 30_000;
const CHECKS = {
  failed: { Icon: CircleX, tone: "error" },
  pending: { Icon: CircleDashed, tone: "warning" },
  passed: { Icon: CircleCheck, tone: "success" },
  skipped: { Icon: CircleMinus, tone: "info" },
};

const visit = (url: string) => openUrl(url).catch(reportFailure("Could not open the link"));

/** It looks again on the user's return, and while a check runs. */
export function usePull(id?: WorktreeId) {
  const { value, reload } = useLoad(() => (id ? call("github.pull", { id }) : undefined), [id]);
  const pull = value?.pull;
  useOnReturn(() => pull && reload());
  useEffect(() => {
    if (!pull?.checks.some(({ state }) => state === "pending")) return;
    const timer = setTimeout(reload, PENDING_LOOK_MS);
    return () => clearTimeout(timer);
  }, [pull]);
  return { value: pull, reload };
}

export function PullStatus({
  pull: { number, title, url, state, checks },
  onRefresh,
}: {
  pull: Pull;
  onRefresh(): void;
}) {
  const [listed, setListed] = useState(false);
  const tally = (Object.keys(CHECKS) as PullCheckState[]).flatMap((kind) => {
    const amount = checks.filter((check) => check.state === kind).length;
    return amount > 0 ? `${amount} ${kind}` : [];
  });
  return (
    <section aria-label="Pull request">
      <div class="row">
        <Button look="quiet" icon={GitPullRequest} title={title} onClick={() => visit(url)}>
          #{number} {state}
        </Button>
        <span class="grow" />
        {checks.length > 0 && (
          <Button
            small
            look="quiet"
            icon={listed ? ChevronDown : ChevronRight}
            aria-expanded={listed}
            onClick={() => setListed(!listed)}
          >
            {tally.slice(0, 2).join(", ")}
          </Button>
        )}
        <IconButton small icon={RefreshCw} label="Look at the pull request again" onClick={onRefresh} />
      </div>
      {listed && (
        <ul class={styles.listed}>
          {checks.map((check) => {
            const { Icon, tone } = CHECKS[check.state];
            return (
              <li class="row" data-tone={tone}>
                <Icon role="img" aria-label={check.state} />
                <button class="truncate" disabled={!check.url} onClick={() => visit(check.url!)}>
                  {check.name}
                </button>
              </li>
            );
          })}
        </ul>
      )}
    </section>
  );
}
