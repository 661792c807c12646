#!/usr/bin/python3
"""usage: tests/farm/farm.py BUILD

Runs jobs through a real farm while its nodes fail.
"""
import socket
import ssl
import subprocess
import unittest

from farm_rig import HOSTS, FarmRig
from rig import BUFD_OPT, PATIENCE, PIPELINE, local_results, module, status_of, wait_until

HELLO = b'{"jsonrpc":"2.0","id":0,"method":"hello","params":{"token":"0123456789abcdef"}}\n'


class Farm(FarmRig):
    def test_2000_jobs_while_one_node_is_killed_and_one_drained(self):
        self.start_farm(workers=2)
        names = [f"{'held' if i >= 1000 else 'free'}/{i}.mlir" for i in range(2000)]
        for number, name in enumerate(names):
            self.write(name, module(number))
        self.write("hold")
        batch = self.start_batch(PIPELINE, "--manifest", self.write("list", "\n".join(names)))

        # The run stands still at its middle, with a job on every connection and every worker.
        wait_until(lambda: len(list(self.folder.glob("holding-*"))) == 6)
        wait_until(lambda: sum(map(self.under_way, HOSTS)) == 32)
        self.assertGreater(len(self.outputs()), 1000 - 32)
        busiest = max(HOSTS, key=self.under_way)
        wait_until(lambda: int(self.seen(busiest)["weight"]) ==
                   -(-100 * 2 // self.under_way(busiest)))
        owed = self.jobs("node2")["compiled"] + self.under_way("node2")
        self.daemons["node1"].kill()
        self.daemons["node2"].terminate()
        self.await_state("node1", "DOWN")
        self.await_state("node2", "DRAIN")
        self.assertIsNone(batch.poll())
        self.assertFalse((self.folder / "out/held").exists())
        (self.folder / "hold").unlink()

        self.assertEqual(self.finish(batch, 0, (2000, 0, 0)), "")
        self.assertEqual(self.outputs(), dict(zip(names, local_results(range(2000)))))
        self.assertEqual(self.daemons["node2"].wait(PATIENCE), 0)
        self.assertGreaterEqual((self.folder / "node2.log").read_text().count('"compiled"'), owed)

        for name in ("node1", "node2"):
            self.start_node(name)
        for name in HOSTS:
            self.await_state(name, "UP")
        self.finish(self.start_batch(PIPELINE, "--manifest=list"), 0, (0, 2000, 0))

    def test_a_job_that_kills_nodes_fails_alone(self):
        # The others take longer than the killer, so they would die each time they ran beside it.
        self.environment["HELD_MS"] = "200"
        self.start_farm(workers=9)
        names = [self.write(f"held/{i}", module(i)) for i in range(8)]
        for name in ("hold", "fuse", "fused", "out/fused"):
            self.write(name)
        batch = self.start_batch(PIPELINE, "fused", *names)
        wait_until(lambda: sum(self.jobs(name)["running"] for name in HOSTS) == 9)
        running = {name: self.jobs(name)["running"] for name in HOSTS}
        (self.folder / "fuse").unlink()

        def the_dead():
            return [name for name in HOSTS if self.daemons[name].poll() is not None]
        wait_until(the_dead)
        deaths = the_dead()
        (self.folder / "hold").unlink()
        self.start_node(deaths[0])
        self.assertRegex(self.finish(batch, 1, (8, 0, 1)),
                         r"^bufd: error: fused: the compiler crashed.*\n$")
        self.assertEqual(the_dead(), [])
        self.assertGreater(running[deaths[0]], 1)
        self.assertEqual(self.outputs(), dict(zip(names, local_results(range(8)))))

    def test_bufd_opt_goes_elsewhere(self):
        self.start_farm(workers=1)
        self.write("hold")
        process = self.start(BUFD_OPT, PIPELINE, self.write("held/0", module(0)),
                             stdout=subprocess.PIPE)
        wait_until(lambda: any(map(self.under_way, HOSTS)))
        first, second, last = sorted(HOSTS, key=self.under_way, reverse=True)
        self.proxies[second].kill()
        self.await_state(second, "DOWN")
        self.assertTrue(status_of(self.folder / second))
        self.daemons[first].kill()
        self.daemons[first].wait()
        (self.folder / "hold").unlink()
        self.assertEqual(process.communicate(timeout=PATIENCE)[0], local_results([0])[0])
        self.assertEqual(self.jobs(last)["compiled"], 1)

    def test_a_daemon_does_not_start_without_its_agent(self):
        with socket.create_server(("127.0.0.1", 0)) as other:
            taken = f"tcp:127.0.0.1:{other.getsockname()[1]}"
            for address, code, message in ((taken, 1, "in use"), ("unix:a", 2, "tcp:HOST:PORT")):
                process = self.start(self.program, "serve", "--listen=unix:s", "--agent", address,
                                     stderr=subprocess.PIPE)
                self.assertIn(message, process.communicate(timeout=PATIENCE)[1])
                self.assertEqual(process.returncode, code)
                self.assertFalse((self.folder / "s").exists())

    def is_greeted(self, address, certificate):
        context = ssl.create_default_context(cafile=self.folder / "keys/ca.crt")
        context.check_hostname = False
        if certificate:
            context.load_cert_chain(self.folder / certificate)
        try:
            with context.wrap_socket(socket.create_connection(address, PATIENCE)) as connection:
                connection.sendall(HELLO)
                return b'"result"' in connection.recv(4096)
        except (ssl.SSLError, ConnectionError):
            return False

    def test_each_hop_needs_the_farms_certificates(self):
        self.start_farm(workers=1)
        self.make_certificates("foreign")
        self.write("a", module(0))
        node = (HOSTS["node1"], self.ports["node"])
        for address in (("127.0.0.1", self.ports["balancer"]), node):
            self.assertTrue(self.is_greeted(address, "keys/client.pem"))
            self.assertFalse(self.is_greeted(address, "foreign/client.pem"))
            self.assertFalse(self.is_greeted(address, None))
        self.write("wrong", "fedcba9876543210")
        said = self.finish(self.start_batch("a", "--token-file=wrong"), 1, (0, 0, 0))
        self.assertIn("token", said)

        # A client's proxy talks to the balancer only, though a node's certificate is as valid.
        port = self.reserve_port()
        self.start_proxy("client", "127.0.0.1", port, BUFD_BALANCER=f"{node[0]}:{node[1]}")
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
            try:
                connection.sendall(HELLO)
                self.assertEqual(connection.recv(4096), b"")
            except ConnectionError:
                pass


if __name__ == "__main__":
    unittest.main()
