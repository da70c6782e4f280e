// Starts a server as a desktop client does, makes one call, and prints the result. Its argument names a file with both.

const fs = require("node:fs");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
  const { entry, call } = JSON.parse(fs.readFileSync(process.argv[2]));
  const env = { REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT: process.env.REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT, ...entry.env };
  const client = new Client({ name: "desktop", version: "1" });
  await client.connect(new StdioClientTransport({ ...entry, env, cwd: "C:\\windows\\system32" }));
  console.log(JSON.stringify(await client.callTool(call)));
  await client.close();
}

main();
