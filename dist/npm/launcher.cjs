#!/usr/bin/env node
// Runs the binary from this platform's package, and passes on its streams, signals and exit code.

"use strict";

const { spawn } = require("node:child_process");
const path = require("node:path");
const { isatty } = require("node:tty");
const { name, version } = require("./package.json");

const isWindows = process.platform === "win32";

function fail(problem, hint) {
  process.stderr.write(`[reeflex-mcp] ERROR: ${problem}\nhint: ${hint}\n`);
  process.exit(1);
}

function findBinary() {
  const system = { darwin: "macos", win32: "windows" }[process.platform] ?? process.platform;
  const wanted = `${name}-${system}-${process.arch}`;
  const hint = `install the file ${wanted}-${version}.tgz in the same way as this launcher; if there is no such file, build from source`;
  let manifest;
  try {
    manifest = require.resolve(`${wanted}/package.json`);
  } catch {
    fail(`the package with the program for ${system} on ${process.arch} is not installed`, hint);
  }
  const installed = require(manifest).version;
  if (installed !== version) fail(`this launcher is version ${version}, but its program is version ${installed}`, hint);
  return path.join(path.dirname(manifest), "bin", isWindows ? "reeflex-mcp.exe" : "reeflex-mcp");
}

// A terminal sends Ctrl-C to the gateway too, and a second request to stop would cut short its calls in flight.
// On Windows every signal comes from the console, and to pass one on would kill the gateway outright.
function reachesChildByItself(signal) {
  return isWindows || (signal === "SIGINT" && [0, 1, 2].some(isatty));
}

const binary = findBinary();
// Listening begins first, so that no signal can end the launcher and leave the gateway behind.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => reachesChildByItself(signal) || child.kill(signal));
}
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run ${binary}: ${error.code}`, "install its package again"));
child.on("exit", (code, signal) => {
  // The code stands if Node ignores the signal, as it does SIGPIPE.
  process.exitCode = code ?? 1;
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
});
