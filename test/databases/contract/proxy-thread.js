import { connect, createServer } from "node:net";
import { parentPort, workerData } from "node:worker_threads";

const { host, port, toServer, toClient, mostBytes, dropsAnswers } = workerData;
const sockets = new Set();

function cut() {
  for (const socket of sockets) socket.destroy();
}

function forward(from, to, count) {
  sockets.add(from);
  from.on("data", ({ length }) => {
    if (Atomics.add(count, 0, length) + length > Atomics.load(mostBytes, 0)) cut();
  });
  from.on("error", () => to.destroy()).pipe(to);
}

const listener = createServer({ noDelay: true }, (client) => {
  const server = connect({ host, port, noDelay: true });
  server.on("data", () => Atomics.load(dropsAnswers, 0) && cut());
  forward(client, server, toServer);
  forward(server, client, toClient);
});
listener.listen(0, "127.0.0.1", () => parentPort.postMessage(listener.address().port));
