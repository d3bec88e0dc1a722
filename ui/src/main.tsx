import "./styles/base.css";
import { render } from "preact";
import { beforeClose, reportReadyOncePainted, windowLabel } from "./api/shell";
import { App } from "./App";
import { saveDrafts } from "./drafts/drafts";
import { chooseProject } from "./newSession/picks";
import { loadPreferences } from "./preferences/preferences";
import { connect } from "./state/store";
import { painted } from "./state/view";
import { showNoticesAsToasts } from "./toasts/notices";

const SLOW_START_MS = 200;

const quick = windowLabel() === "prompt";
const project = new URLSearchParams(location.search).get("project");
const draw = () => render(<App quick={quick} />, document.getElementById("root")!);

// The first frame is the finished window. Only a slow start gets a loading screen before it.
const slowStart = setTimeout(draw, SLOW_START_MS);
void Promise.all([connect(), loadPreferences()]).then(async () => {
  clearTimeout(slowStart);
  draw();
  await reportReadyOncePainted();
  painted.value = true;
  // An engine that cannot be reached has a screen of its own.
  if (!quick) showNoticesAsToasts().catch(() => {});
});

if (project) chooseProject(project);
beforeClose(saveDrafts);
