import { render } from "preact";
import { beforeClose, reportReadyOncePainted } from "./api/shell";

render(<h1>Coppice</h1>, document.getElementById("root")!);
beforeClose(async () => {});
reportReadyOncePainted();
