// Rewrites the TypeScript types and the method reference from the API's declaration in Rust.
import { run } from "./shell.mjs";

run(["cargo", "test", "-p", "coppice-api"], { UPDATE_GENERATED: "1" });
