import { useId } from "preact/hooks";
import type { Question } from "../api/generated";
import { isComposing, shortcut } from "../shortcuts/keys";
import { useShortcuts, type Binding } from "../shortcuts/useShortcuts";
import styles from "./ApprovalCard.module.css";
import { answersOf, NO_REPLY, pick, write, type Reply } from "./answers";

interface Props {
  questions: Question[];
  replies: Reply[];
  keyboard: boolean;
  onChange(replies: Reply[]): void;
  onSubmit(): void;
}

const OPTION_KEYS = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((digit) => shortcut(`Alt+${digit}`));

export function Questions({ questions, replies, keyboard, onChange, onSubmit }: Props) {
  const id = useId();
  const replyTo = (at: number) => replies[at] ?? NO_REPLY;
  const set = (at: number, reply: Reply) => onChange(questions.map((_, each) => (each === at ? reply : replyTo(each))));

  // The number keys go to the first question with no answer, and then stay on the last.
  const unanswered = answersOf(questions, replies).findIndex((answer) => answer.length === 0);
  const keyed = !keyboard ? -1 : unanswered < 0 ? questions.length - 1 : unanswered;
  useShortcuts(
    (questions[keyed]?.options ?? [])
      .slice(0, OPTION_KEYS.length)
      .map(({ label }, option): Binding => [
        OPTION_KEYS[option]!,
        () => set(keyed, pick(questions[keyed]!, replyTo(keyed), label)),
      ]),
  );

  return (
    <>
      {questions.map((question, at) => (
        <fieldset
          class={styles.question}
          onKeyDown={(event) => event.key === "Enter" && !isComposing(event) && onSubmit()}
        >
          <legend>
            {question.header && <span class="faint">{question.header} · </span>}
            {question.text}
          </legend>
          {question.options.map(({ label, description }, option) => (
            <label class="row">
              <input
                type={question.multiple ? "checkbox" : "radio"}
                name={`${id}-${at}`}
                checked={replyTo(at).picked.includes(label)}
                onChange={() => set(at, pick(question, replyTo(at), label))}
              />
              <span class="grow">
                {label} {description && <span class="faint">{description}</span>}
              </span>
              {at === keyed && <kbd aria-hidden>{OPTION_KEYS[option]?.label}</kbd>}
            </label>
          ))}
          <input
            type="text"
            aria-label="Your own answer"
            placeholder={question.options.length > 0 ? "Or answer in your own words…" : "Your answer…"}
            value={replyTo(at).own}
            onInput={(event) => set(at, write(question, replyTo(at), event.currentTarget.value))}
          />
        </fieldset>
      ))}
    </>
  );
}
