import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "./cart.js";

test("adds up the cart", () => {
  assert.equal(total([{ cents: 250, quantity: 2 }]), 500);
});
