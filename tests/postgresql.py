"""A throwaway PostgreSQL server, reached through a socket in a private folder."""

import os
import shutil
import subprocess
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import psycopg

# Debian keeps the server's programs off the PATH.
INITDB = shutil.which("initdb") or max(map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")), default=None)


class PostgresqlServer:
    def __init__(self):
        self.folder, self._numbers = Path(mkdtemp(prefix="relmark-pg-")), count()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--username=relmark", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")

    def _run(self, program, *arguments):
        command = [Path(INITDB).with_name(program), "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        # Without fsync (-F), since thousands of synced files can take minutes to delete.
        self._run("pg_ctl", "start", "--log", self.folder / "log", "-o", f"-F -h '' -k {self.folder}")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def new_database(self):
        name = f"home{next(self._numbers)}"
        with psycopg.connect(host=str(self.folder), user="relmark", dbname="postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql://relmark@/{name}?host={self.folder}"
