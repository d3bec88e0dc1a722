import { useState } from "preact/hooks";
import { Failed, Loading } from "../components/Placeholder";
import { useLoad } from "../components/useLoad";
import type { Question } from "../state/view";
import { matching } from "./matching";
import { Picker } from "./Picker";

export function Choice({ question, onClose }: { question: Question; onClose(): void }) {
  const [query, setQuery] = useState("");
  const { value, problem, reload } = useLoad(async () => question.load(), [question]);
  const items = matching(value ?? [], query);
  const remark = problem ? (
    <Failed title="Could not load the list" problem={problem} retry={reload} />
  ) : !value ? (
    <Loading>Loading…</Loading>
  ) : (
    items.length === 0 && (value.length > 0 ? "Nothing matches." : question.empty)
  );
  return (
    <Picker label={question.label} query={query} items={items} onQuery={setQuery} onClose={onClose}>
      {remark}
    </Picker>
  );
}
