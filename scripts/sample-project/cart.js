/** @param {{ cents: number, quantity: number }[]} items */
export function total(items) {
  return items.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0);
}
