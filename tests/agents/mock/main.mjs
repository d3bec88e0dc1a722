// Serves the mock model, points every agent at it, and runs a command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { serve } from "./server.mjs";

const url = await serve(join(homedir(), "requests.jsonl"));

const vision = { modalities: { input: ["text", "image"], output: ["text"] } };
const files = {
  ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n",
  ".codex/config.toml": [
    'model_provider = "mock"',
    'model = "mock"',
    `model_providers.mock = { name = "Mock", wire_api = "responses", base_url = "${url}/v1" }`,
    "features.plugins = false",
    "analytics.enabled = false",
  ].join("\n"),
  ".config/opencode/opencode.json": JSON.stringify({
    enabled_providers: ["mock"],
    model: "mock/mock",
    provider: {
      mock: {
        npm: "@ai-sdk/openai-compatible",
        options: { apiKey: "mock", baseURL: `${url}/v1` },
        models: {
          mock: { ...vision, cost: { input: 1, output: 1 }, limit: { context: 100_000, output: 4000 } },
          other: {},
        },
      },
    },
  }),
  ".gemini/settings.json": JSON.stringify({
    general: { enableAutoUpdate: false },
    model: { name: "gemini-2.5-pro" },
    privacy: { usageStatisticsEnabled: false },
    security: { auth: { selectedType: "gemini-api-key" } },
  }),
};
for (const [path, content] of Object.entries(files)) {
  mkdirSync(dirname(join(homedir(), path)), { recursive: true });
  writeFileSync(join(homedir(), path), `${content}\n`);
}

const env = {
  ...process.env,
  MOCK_URL: url,
  ANTHROPIC_API_KEY: "mock",
  ANTHROPIC_BASE_URL: url,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_TMPDIR: tmpdir(),
  // The mock model does not search for the tools that Claude would hold back.
  ENABLE_TOOL_SEARCH: "false",
  GEMINI_API_KEY: "mock",
  GOOGLE_GEMINI_BASE_URL: url,
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  // opencode would otherwise wait for the registry before it loads a plugin.
  npm_config_offline: "true",
};
const [program, ...args] = process.argv.slice(2);
const [status] = await once(spawn(program, args, { env, stdio: "inherit" }), "exit");
process.exit(status ?? 1);
