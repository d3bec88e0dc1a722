// An npm registry with one package: ~/package, packed as ~/package.tgz. It prints its address.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";

const read = (path) => readFileSync(join(homedir(), path));

const server = createServer(({ url }, response) => {
  if (url.endsWith(".tgz")) return response.end(read("package.tgz"));
  const manifest = JSON.parse(read("package/package.json"));
  const { name, version } = manifest;
  const versions = { [version]: { ...manifest, dist: { tarball: `${address}/${version}.tgz` } } };
  response.end(JSON.stringify({ name, versions, "dist-tags": { latest: version } }));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const address = `http://127.0.0.1:${server.address().port}`;
console.log(address);
