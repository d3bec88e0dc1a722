// Rewrites the TypeScript types and the method reference from the API's declaration in Rust.
import { spawnSync } from "node:child_process";

const env = { ...process.env, UPDATE_GENERATED: "1" };
process.exitCode = spawnSync("cargo", ["test", "-p", "coppice-api"], { env, stdio: "inherit" }).status ?? 1;
