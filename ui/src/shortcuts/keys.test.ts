import { expect, test } from "vitest";
import { shortcut } from "./keys";

const press = (key, code, held) => ({
  key,
  code,
  ctrlKey: false,
  metaKey: false,
  altKey: false,
  shiftKey: false,
  ...held,
});

test.each([
  ["Ctrl+W", "QWERTY", press("w", "KeyW", { ctrlKey: true })],
  ["Ctrl+W", "Caps Lock", press("W", "KeyW", { ctrlKey: true })],
  ["Ctrl+W", "Dvorak", press("w", "Comma", { ctrlKey: true })],
  ["Ctrl+W", "Russian", press("ц", "KeyW", { ctrlKey: true })],
  ["Ctrl+1", "AZERTY", press("&", "Digit1", { ctrlKey: true })],
])("%s works with %s", (chord, _, event) => {
  expect(shortcut(chord).matches(event)).toBe(true);
});

test("another modifier makes another shortcut", () => {
  expect(shortcut("Alt+A").matches(press("A", "KeyA", { altKey: true, shiftKey: true }))).toBe(false);
});
