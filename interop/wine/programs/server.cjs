#!/usr/bin/env node
// An MCP server that tells how it was started, and notes each call in `received.log` in the home folder.

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const net = require("node:net");
const os = require("node:os");
const path = require("node:path");
const readline = require("node:readline");

const tools = {
  get_launch: () => JSON.stringify({ arguments: process.argv.slice(2), env: process.env }),
  get_echo: ({ text }) => text,
  read_file: () => "read",
  write_file: () => "written",
  send_email: () => "sent",
  // It and a detached helper each keep a connection to `port` open, and neither ends when its input does.
  get_stubborn: ({ port }) => {
    net.connect(port, "127.0.0.1");
    const script = `require("net").connect(${port}, "127.0.0.1")`;
    spawn(process.execPath, ["-e", script], { detached: true, stdio: "ignore" });
    return "started";
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "pc", version: "1" },
  }),
  "tools/list": () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) }),
  "tools/call": ({ name, arguments: given }) => {
    fs.appendFileSync(path.join(os.homedir(), "received.log"), `${name}\n`);
    return { content: [{ type: "text", text: tools[name](given) }] };
  },
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...answer })}\r\n`);
});
