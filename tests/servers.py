"""A private MariaDB and Redis, on loopback ports of their own."""

import atexit
import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing
from importlib.util import find_spec
from itertools import count
from pathlib import Path

PATH = f"{os.environ['PATH']}:/usr/sbin"
INSTALLED = bool(find_spec("MySQLdb") and shutil.which("mariadbd", path=PATH) and shutil.which("redis-server"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    def __init__(self, *command):
        self.port = free_port()
        self.command = [part.format(port=self.port) for part in command]
        self.start()

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command, env=os.environ | {"PATH": PATH}, **quiet)
        for _ in range(1200):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.1)
        raise TimeoutError(self.command[0])

    def kill(self):
        self.process.kill()
        self.process.wait()


class Servers:
    def __init__(self):
        self.folder, self._numbers = Path(tempfile.mkdtemp(prefix="beautyclinic-servers-")), count(1)
        shared = ["--no-defaults", f"--datadir={self.folder}/data", f"--user={getpass.getuser()}"]
        install = ["mariadb-install-db", *shared, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(install, check=True, capture_output=True, env=os.environ | {"PATH": PATH})
        # Commits reach the operating system at once, which is what a killed server needs, without waiting for the disk.
        quick = ["--innodb-flush-log-at-trx-commit=2", f"--socket={self.folder}/socket"]
        self.mariadb = Server("mariadbd", *shared, *quick, "--bind-address=127.0.0.1", "--port={port}")
        self.redis = Server(
            "redis-server", "--port", "{port}", "--bind", "127.0.0.1", "--save", "", "--databases", "200"
        )
        atexit.register(self.stop)

    def new_database(self):
        """With the server's own character set, as a clinic's admin would make it."""
        name = f"clinic{next(self._numbers)}"
        self.query(f"create database {name}")
        return name

    def environment(self, database):
        return {
            "DATABASE_URL": f"mysql://root@127.0.0.1:{self.mariadb.port}/{database}",
            "REDIS_URL": f"redis://127.0.0.1:{self.redis.port}/{database.removeprefix('clinic')}",
        }

    def query(self, sql, database=""):
        import MySQLdb

        with closing(MySQLdb.connect("127.0.0.1", "root", database=database, port=self.mariadb.port)) as connection:
            connection.query(sql)
            result = connection.store_result()
            return list(result.fetch_row(0)) if result else []

    def stop(self):
        self.mariadb.kill()
        self.redis.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


# The servers that the whole suite runs on, if it is asked to. Its child processes start none.
SUITES = Servers() if os.environ.pop("BEAUTYCLINIC_TEST_DEPLOYMENT", "") == "clinic" else None
