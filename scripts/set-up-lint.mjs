// Installs what the checks in .ci/run need.
import { setUp } from "./setup/index.mjs";
import { toLint, toTest } from "./setup/needs.mjs";
import { outputOf, run } from "./shell.mjs";

setUp([...toLint, ...toTest]);
if (!outputOf(["cargo", "fmt", "--version"]) || !outputOf(["cargo", "clippy", "--version"])) {
  run(["rustup", "component", "add", "rustfmt", "clippy"]);
}
