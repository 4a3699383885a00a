// Listens on loopback for instances of agaa-tui: a JSON object a line, the first with the token.
"use strict";
const crypto = require("node:crypto");
const net = require("node:net");

const MAX_LINE = 64 * 1024;
const HELLO_WITHIN_MS = 10_000;

const secret = () => crypto.randomBytes(32).toString("hex");
const digest = (text) => crypto.createHash("sha256").update(String(text)).digest();

class Server {
  token = secret();
  proof = secret();
  /** The instances that gave the token, each `{ send, state }`. */
  peers = new Set();
  #sockets = new Set();
  #server = net.createServer((socket) => this.#serve(socket));
  #operations;
  #onLeave;

  /** `operations` maps a name to `(message, peer) => reply`. */
  constructor(operations, onLeave) {
    this.#operations = operations;
    this.#onLeave = onLeave;
  }

  /** Resolves to the port. */
  listen() {
    return new Promise((resolve, reject) => {
      this.#server.on("error", reject);
      this.#server.listen(0, "127.0.0.1", () => resolve(this.#server.address().port));
    });
  }

  #serve(socket) {
    const peer = { state: null, send: (message) => socket.write(JSON.stringify(message) + "\n") };
    const unintroduced = setTimeout(() => socket.destroy(), HELLO_WITHIN_MS);
    let unread = "";
    this.#sockets.add(socket);
    socket.setEncoding("utf8").setNoDelay();
    socket.on("error", () => socket.destroy());
    socket.on("close", () => {
      clearTimeout(unintroduced);
      this.#sockets.delete(socket);
      if (this.peers.delete(peer)) this.#onLeave(peer);
    });
    socket.on("data", (text) => {
      const lines = (unread + text).split("\n");
      unread = lines.pop();
      for (const line of lines) {
        const message = line.length <= MAX_LINE && parse(line);
        if (!message || !(this.peers.has(peer) || this.#isHello(message))) return socket.destroy();
        clearTimeout(unintroduced);
        this.peers.add(peer);
        this.#answer(message, peer);
      }
      if (unread.length > MAX_LINE) socket.destroy();
    });
  }

  #isHello({ op, token }) {
    return (
      op === "hello" && typeof token === "string" && crypto.timingSafeEqual(digest(token), digest(this.token))
    );
  }

  async #answer(message, peer) {
    let reply;
    try {
      if (!Object.hasOwn(this.#operations, message.op)) throw new Error("the bridge has no such operation");
      reply = await this.#operations[message.op](message, peer);
    } catch (error) {
      reply = { error: error.message || "the bridge failed" };
    }
    if (message.id) peer.send({ ...reply, id: message.id });
  }

  dispose() {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }
}

function parse(line) {
  try {
    return JSON.parse(line);
  } catch {
    return null;
  }
}

module.exports = { Server };
