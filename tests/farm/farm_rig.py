"""A farm on loopback: three daemons, and HAProxy with the files of server/haproxy as they are, for
the client, the balancer and each node."""
import csv
import grp
import os
import pwd
import shutil
import socket
import subprocess

from rig import FAULTY_BUFD, ROOT, Rig, wait_until

HAPROXY = shutil.which("haproxy", path=os.environ["PATH"] + ":/usr/sbin") or "haproxy"
HOSTS = {"node1": "127.0.0.2", "node2": "127.0.0.3", "node3": "127.0.0.4"}


class FarmRig(Rig):
    program = FAULTY_BUFD

    def reserve_port(self):
        """The socket never listens. It keeps the system from giving the port to anyone else."""
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.bind(("", 0))
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        return holder.getsockname()[1]

    def start_proxy(self, role, host, port, **variables):
        variables[f"BUFD_{role.upper()}_BIND"] = f"{host}:{port}"
        variables.update(BUFD_PROXY_USER=pwd.getpwuid(os.getuid()).pw_name,
                         BUFD_PROXY_GROUP=grp.getgrgid(os.getgid()).gr_name)
        with open(self.folder / f"{role}.log", "a") as log:
            process = self.start(HAPROXY, "-db", "-f", ROOT / f"server/haproxy/{role}.cfg",
                                 variables=variables, stderr=log)

        def listens():
            self.assertIsNone(process.poll(), (self.folder / f"{role}.log").read_text())
            with socket.socket() as probe:
                return probe.connect_ex((host, port)) == 0
        wait_until(listens)
        return process

    def start_node(self, name):
        self.daemons[name] = self.start_daemon(
            name, f"--workers={self.workers}", "--token-file=token",
            f"--listen=tcp:{HOSTS[name]}:{self.ports['daemon']}",
            f"--agent=tcp:{HOSTS[name]}:{self.ports['agent']}", program=self.program)

    def make_certificates(self, folder):
        subprocess.run([ROOT / "server/haproxy/make-certificates", self.folder / folder],
                       check=True)

    def start_farm(self, workers):
        self.workers, self.daemons, self.proxies = workers, {}, {}
        ports = self.ports = {role: self.reserve_port()
                              for role in ("client", "balancer", "node", "agent", "daemon")}
        self.write("token", "0123456789abcdef\n")
        self.make_certificates("keys")
        self.environment.update(BUFD_CERTIFICATES="keys", BUFD_TOKEN_FILE="token",
                                BUFD_SERVER=f"tcp:127.0.0.1:{ports['client']}")
        for name, host in HOSTS.items():
            self.start_node(name)
            self.proxies[name] = self.start_proxy("node", host, ports["node"],
                                                  BUFD_DAEMON=f"{host}:{ports['daemon']}")
        self.proxies["balancer"] = self.start_proxy(
            "balancer", "127.0.0.1", ports["balancer"], BUFD_NODE_PORT=str(ports["node"]),
            BUFD_AGENT_PORT=str(ports["agent"]), BUFD_STATS=str(self.folder / "stats"),
            **{f"BUFD_{name.upper()}": host for name, host in HOSTS.items()})
        self.proxies["client"] = self.start_proxy(
            "client", "127.0.0.1", ports["client"], BUFD_BALANCER=f"127.0.0.1:{ports['balancer']}")
        # Until a node has passed a check, one that fails is enough to take it down.
        wait_until(lambda: all(self.seen(name)["status"] == "UP" for name in HOSTS))

    def seen(self, name):
        """What the balancer thinks of a node."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.folder / "stats"))
            connection.sendall(b"show stat\n")
            return next(row for row in csv.DictReader(connection.makefile())
                        if row["svname"] == name)

    def await_state(self, name, state):
        wait_until(lambda: self.seen(name)["status"].startswith(state))

    def under_way(self, name):
        jobs = self.jobs(name)
        return jobs["running"] + jobs["queued"]
