// Runs the gateway's commands for a person who has no terminal.

"use strict";

const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const readline = require("node:readline");

const PROGRAM = path.join(__dirname, process.platform === "win32" ? "reeflex-mcp.exe" : "reeflex-mcp");
const CLIENT = "claude-desktop";
const OPTIONS = { cwd: os.homedir(), windowsHide: true, stdio: ["ignore", "pipe", "pipe"] };
const OPENERS = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"], linux: ["xdg-open"] };

function run(args, variables = {}) {
  const done = spawnSync(PROGRAM, args, { ...OPTIONS, encoding: "utf8", env: { ...process.env, ...variables } });
  if (done.error) throw done.error;
  return { stdout: done.stdout, stderr: done.stderr, text: done.stdout + done.stderr, failed: done.status !== 0 };
}

// The config files of the gateways that Claude Desktop starts.
function configs() {
  const { gateways } = JSON.parse(run(["status", "--json"]).stdout);
  const ours = gateways.filter(({ config, clients }) => config && clients.some((label) => label.startsWith(CLIENT)));
  return [...new Set(ours.map(({ config }) => config))];
}

// Makes Claude Desktop's config agree with the extension's two switches, and gives what the commands said.
function applySettings({ governs, enforces }) {
  // Claude Desktop may unpack a bundle without its files' modes.
  fs.chmodSync(PROGRAM, 0o755);
  if (!governs) return configs().length ? [run(["restore", "--client", CLIENT])] : [];
  // Unlike --core-url, the variable leaves an existing gateway with the core that it has.
  const setup = run(["setup", "--client", CLIENT, "--non-interactive"], { REEFLEX_CORE_URL: "local" });
  return [setup, ...configs().map((config) => run(["enforce", enforces ? "on" : "off", "--config", config]))];
}

function status() {
  const reports = configs().map((config) => run(["status", "--config", config]).text);
  return reports.join("\n");
}

let consoleLink;

function startConsole() {
  const child = spawn(PROGRAM, ["console"], OPTIONS);
  process.on("exit", () => child.kill());
  let complaint = "";
  child.stderr.on("data", (text) => (complaint = (complaint + text).slice(-2000)));
  return new Promise((resolve, reject) => {
    const ended = (error) => {
      consoleLink = undefined;
      reject(error);
    };
    child.on("error", ended).on("close", () => ended(new Error(`the console has ended: ${complaint}`)));
    readline.createInterface(child.stdout).on("line", (line) => {
      const link = line.match(/http:\/\/\S+/);
      if (link) resolve(link[0]);
    });
  });
}

// Whoever has the link can approve, so it goes to the browser alone, and never into an answer or an error.
async function openConsole() {
  consoleLink ??= startConsole();
  const [opener, ...args] = OPENERS[process.platform];
  const browser = spawn(opener, [...args, await consoleLink], { stdio: "ignore" });
  await once(browser, "spawn").catch(({ code }) => {
    throw new Error(`cannot open a browser with ${opener}: ${code}`);
  });
}

module.exports = { applySettings, openConsole, status };
