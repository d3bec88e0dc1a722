import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { Iteration, Loop } from "../../api/generated";
import { StateMark } from "../../components/StateMark";
import { LineCounts } from "../../diff/LineCounts";
import { LIST_MOVES } from "../../shortcuts/listMoves";
import { describeSpent } from "../../runs/spending";
import { useViewport } from "../../runs/useViewport";
import { iterationStanding } from "../wording";
import styles from "./History.module.css";

const ROW_HEIGHT = 32;

interface Props {
  loop: Loop;
  iterations: Iteration[];
  selected: number;
  onSelect(number: number): void;
}

/** Only the rows in view are drawn. */
export function IterationList({ loop, iterations, selected, onSelect }: Props) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [view, measure] = useViewport(scroller);
  const first = Math.max(0, Math.floor(view.top / ROW_HEIGHT));

  useLayoutEffect(() => scroller.current!.focus(), []);
  useLayoutEffect(() => {
    const element = scroller.current!;
    const bottom = selected * ROW_HEIGHT;
    element.scrollTop = Math.min(bottom - ROW_HEIGHT, Math.max(element.scrollTop, bottom - element.clientHeight));
    measure();
  }, [selected]);

  function onKeyDown(event: KeyboardEvent) {
    const move = LIST_MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    onSelect(Math.max(1, Math.min(iterations.length, selected + move)));
  }

  return (
    <div
      ref={scroller}
      class={styles.list}
      role="listbox"
      aria-label="Iterations"
      aria-activedescendant={`${id}-${selected}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: `${iterations.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}>
        {iterations.slice(first, Math.ceil(view.bottom / ROW_HEIGHT)).map((iteration) => {
          const { number, outcome, spent } = iteration;
          const cost = describeSpent(spent).at(-1);
          const standing = iterationStanding(outcome, loop);
          return (
            <div
              key={number}
              id={`${id}-${number}`}
              class="row"
              style={{ height: `${ROW_HEIGHT}px` }}
              role="option"
              aria-selected={number === selected}
              aria-posinset={number}
              aria-setsize={iterations.length}
              onClick={() => onSelect(number)}
            >
              <StateMark {...standing} />
              <b>{number}</b>
              <span class="truncate grow">{standing.label}</span>
              <LineCounts diffs={[iteration]} />
              {cost && <small>{cost}</small>}
            </div>
          );
        })}
      </div>
    </div>
  );
}
