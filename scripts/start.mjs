// npm start: installs what is missing, builds, and opens the app.
import { openApp } from "./open.mjs";
import { buildRelease, setUp } from "./setup/index.mjs";

setUp();
buildRelease();
openApp();
