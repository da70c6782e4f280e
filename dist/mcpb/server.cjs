// The extension for Claude Desktop. It sets the gateway up at each start, and offers two tools in place of a terminal.
//
// The gateway itself is an ordinary entry in Claude Desktop's config, so no server is lost if the extension is removed.

"use strict";

const readline = require("node:readline");
const commands = require("./commands.cjs");
const manifest = require("./manifest.json");

// A switch that was never touched may arrive as its placeholder, and both are on by default.
const settings = { governs: process.env.EXTENSION_GOVERNS !== "false", enforces: process.env.EXTENSION_ENFORCES !== "false" };

const NOTHING_GOVERNED = settings.governs
  ? "No server is governed. Add servers under Settings > Developer > Edit Config, then restart Claude twice: once to move them behind the gateway, and once to start it."
  : "No server is governed, because 'Govern my servers' is off in this extension's settings.";
const AFTER_A_CHANGE = "Changes to Claude's servers take effect when the user quits Claude and opens it again.";

// Gives any warnings and errors. None ends the extension, since its status tool is how the user learns of them.
function start() {
  try {
    const results = commands.applySettings(settings);
    results.forEach(({ text }) => process.stderr.write(text));
    const warnings = results.map(({ stderr }) => stderr).join("");
    return results.some(({ failed }) => failed) ? `Setting up FAILED:\n${warnings}` : warnings;
  } catch (error) {
    return `Setting up FAILED: ${error.message}`;
  }
}

const problemsAtStart = start();

const TOOLS = {
  gateway_status() {
    return [commands.status() || NOTHING_GOVERNED, AFTER_A_CHANGE, problemsAtStart].join("\n\n");
  },
  async open_approvals() {
    await commands.openConsole();
    return "The approvals page was sent to the user's browser. Only the user can decide there.";
  },
};

async function callTool({ name }) {
  try {
    if (!Object.hasOwn(TOOLS, name)) throw new Error("there is no such tool");
    return { content: [{ type: "text", text: await TOOLS[name]() }] };
  } catch (error) {
    return { content: [{ type: "text", text: error.message }], isError: true };
  }
}

const REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion: REVISIONS.includes(protocolVersion) ? protocolVersion : REVISIONS[0],
    capabilities: { tools: {} },
    serverInfo: { name: manifest.name, version: manifest.version },
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools: manifest.tools.map((tool) => ({ ...tool, inputSchema: { type: "object" } })) }),
  "tools/call": callTool,
};

async function answer(line) {
  let id, method, params;
  try {
    ({ id, method, params } = JSON.parse(line));
  } catch {
    return { id: null, error: { code: -32700, message: "Parse error" } };
  }
  if (id === undefined || method === undefined) return undefined;
  if (!Object.hasOwn(METHODS, method)) return { id, error: { code: -32601, message: "Method not found" } };
  return { id, result: await METHODS[method](params ?? {}) };
}

const requests = readline.createInterface(process.stdin);
requests.on("line", async (line) => {
  const reply = await answer(line);
  if (reply) process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...reply })}\n`);
});
// By `exit`, so that the console ends too.
requests.on("close", () => setImmediate(() => process.exit()));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());
