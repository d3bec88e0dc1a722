const figure = (value) => (value >= 100 ? Math.round(value) : Number(value.toPrecision(value >= 10 ? 3 : 2)));
const amount = (value, unit) => `${figure(value).toLocaleString("en", { maximumFractionDigits: 4 })} ${unit}`.trim();

/** Two zeros are equal. */
const ratioOf = ({ value, floor }) => (value === floor.value ? 1 : value / floor.value);

function verdict(row) {
  if (!row.target) return "";
  const { ratio, value } = row.target;
  const [limit, met] = ratio
    ? [amount(ratio, "×"), ratioOf(row) <= ratio]
    : [amount(value, row.unit), row.value <= value];
  return `at most ${limit}: ${met ? "met" : "**missed**"}`;
}

/** The rows as Markdown, worst ratio first, in columns as Prettier would set them. */
export function table(rows) {
  const heading = ["What", "Coppice", "Floor", "The floor is", "Ratio", "Target"];
  const body = rows
    .toSorted((a, b) => ratioOf(b) - ratioOf(a))
    .map((row) => [
      row.name,
      amount(row.value, row.unit),
      amount(row.floor.value, row.unit),
      row.floor.name,
      amount(ratioOf(row), "×"),
      verdict(row),
    ]);
  const widths = heading.map((_, column) => Math.max(...[heading, ...body].map((cells) => cells[column].length)));
  const rule = widths.map((width) => "-".repeat(width));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  return [heading, rule, ...body].map(line).join("\n");
}
