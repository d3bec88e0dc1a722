// npm run bench [-- AREA...]: builds the programs and their floors, then measures them.
import { buildRelease, setUp } from "./setup/index.mjs";
import { toRunHeadless } from "./setup/needs.mjs";
import { run } from "./shell.mjs";

setUp(toRunHeadless);
buildRelease(["--bins", "--examples"]);
run([process.execPath, "tests/bench/main.mjs", ...process.argv.slice(2)]);
