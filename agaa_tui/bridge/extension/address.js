// The owner-only file by which agaa-tui finds this window's bridge. ../addresses.py reads it.
"use strict";
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

/** Must agree with `_runtime_folder` in store/paths.py. */
function runtimeFolder() {
  const chosen = process.env.AGAA_RUNTIME_DIR;
  if (chosen) return path.resolve(chosen.replace(/^~(?=$|[\\/])/, () => os.homedir()));
  if (process.platform !== "win32") return `/tmp/agaa-tui-${process.getuid()}`;
  const local = process.env.LOCALAPPDATA || path.join(os.homedir(), "AppData", "Local");
  return path.join(local, "agaa-tui", "run");
}

function privateFolder(folder) {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const status = fs.lstatSync(folder);
  if (status.isSymbolicLink()) throw new Error(`${folder} is a link, and must be a folder of your own`);
  if (process.platform !== "win32") {
    if (status.uid !== process.geteuid()) throw new Error(`${folder} belongs to another user`);
    if (status.mode & 0o077) fs.chmodSync(folder, 0o700);
  }
  return folder;
}

function hasEnded(pid) {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return error.code === "ESRCH";
  }
}

class AddressFile {
  #folder = path.join(runtimeFolder(), "bridges");
  #file = path.join(this.#folder, `${process.pid}.json`);

  /** Whole or not at all, since agaa-tui may read at any moment. */
  write(address) {
    privateFolder(path.dirname(this.#folder));
    privateFolder(this.#folder);
    const draft = `${this.#file}.draft`;
    fs.rmSync(draft, { force: true });
    fs.writeFileSync(draft, JSON.stringify({ ...address, pid: process.pid }), { mode: 0o600, flag: "wx" });
    fs.renameSync(draft, this.#file);
  }

  exists() {
    return fs.existsSync(this.#file);
  }

  removeLeftovers() {
    for (const name of fs.readdirSync(this.#folder)) {
      const pid = /^(\d+)\.json/.exec(name)?.[1];
      if (pid && hasEnded(Number(pid))) fs.rmSync(path.join(this.#folder, name), { force: true });
    }
  }

  dispose() {
    fs.rmSync(this.#file, { force: true });
  }
}

module.exports = { AddressFile, runtimeFolder };
