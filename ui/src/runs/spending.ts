import type { Spent, Usage } from "../api/generated";
import { dollars, tokens } from "../format/format";

/** `ended` is the run's own record, which leaves out the attempts under way. */
export function totalSpent(ended: Spent, live: Usage[]): Spent {
  const costs = [ended, ...live].flatMap(({ costUsd }) => costUsd ?? []);
  return {
    tokens: live.reduce((sum, usage) => sum + usage.inputTokens + usage.outputTokens, ended.tokens),
    costUsd: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : undefined,
  };
}

export function describeSpent(spent: Spent): string[] {
  return [spent.tokens ? `${tokens(spent.tokens)} tokens` : "", spent.costUsd ? dollars(spent.costUsd) : ""].filter(
    Boolean,
  );
}

export function duration(millis: number): string {
  const seconds = Math.max(0, Math.floor(millis / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds} s`;
  if (minutes < 60) return `${minutes} min`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ""}`;
}
