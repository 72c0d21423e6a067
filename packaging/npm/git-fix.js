#!/usr/bin/env node
// Runs the binary from the package for this platform, which npm installs as an optional dependency.
"use strict";

const { spawn } = require("node:child_process");

const name = `git-fix-${process.platform}-${process.arch}`;
let binary;
try {
    binary = require.resolve(`${name}/bin/git-fix`);
} catch {
    const advice = process.platform === "win32" ? "use WSL" : "install again, with optional dependencies";
    console.error(`git-fix: the package ${name} is not installed; ${advice}`);
    process.exit(3);
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
// git fix may need a moment to finish a landing after a signal, and the shell must wait for that.
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of signals) {
    process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => {
    console.error(`git-fix: cannot run ${binary}: ${error.message}`);
    process.exit(3);
});
child.on("exit", (code, signal) => {
    if (signal === null) {
        process.exit(code);
    }
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
});
