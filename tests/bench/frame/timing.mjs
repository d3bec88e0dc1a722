export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
}

/** How many milliseconds `work` takes. */
export async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * The median of what each sampler gives over `rounds`, after one round to warm up.
 * They take turns, so that a change in the machine's load falls on all of them alike.
 */
export async function medians(rounds, ...samplers) {
  const samples = samplers.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, sample] of samplers.entries()) samples[index].push(await sample(round));
  }
  return samples.map((all) => median(all.slice(1)));
}

/** The same, for pieces of work that are timed whole. */
export function medianTimes(rounds, ...works) {
  return medians(rounds, ...works.map((work) => (round) => time(() => work(round))));
}
