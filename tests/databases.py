"""Running a typing tree's SQL on a CSV file, in each database that it is for."""

import csv
import io
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

import duckdb
import pytest


class QueryError(Exception):
    pass


def records(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def _creation(header):
    columns = ", ".join('"' + name.replace('"', '""') + '" TEXT' for name in header)
    return f"CREATE TABLE t ({columns})"


def in_sqlite(sql, content):
    header, *rows = records(content)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(_creation(header))
        database.executemany(f"INSERT INTO t VALUES ({','.join('?' * len(header))})", rows)
        try:
            return [cluster for (cluster,) in database.execute(f"SELECT {sql} FROM t")]
        except sqlite3.Error as error:
            raise QueryError from error


def in_duckdb(sql, content):
    """It guesses each column's type."""
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as database:
        (path := Path(folder) / "t.csv").write_bytes(content)
        database.read_csv(str(path), header=True, quotechar='"', sep=",").create("t")
        try:
            return [cluster for (cluster,) in database.execute(f"SELECT {sql} FROM t").fetchall()]
        except duckdb.Error as error:
            raise QueryError from error


def _postgres(program, folder, *arguments, script=None):
    """PostgreSQL refuses to run as root."""
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    command = [program, *arguments]
    return subprocess.run(command, input=script, cwd=folder, user=user, capture_output=True)


@cache
def _postgres_folder():
    folder = tempfile.TemporaryDirectory()
    Path(folder.name).chmod(0o777)
    flags = ["--no-sync", "--no-locale", "--encoding=UTF8"]
    _postgres("initdb", folder.name, *flags, "data").check_returncode()
    return folder


def in_postgres(sql, content):
    """In single-user mode, which opens no port."""
    if not shutil.which("initdb"):
        pytest.skip("PostgreSQL's initdb is not on the PATH")
    folder = Path(_postgres_folder().name)
    (folder / "t.csv").write_bytes(content)
    (folder / "t.csv").chmod(0o644)
    (folder / "typed.txt").unlink(missing_ok=True)
    script = (
        f"DROP TABLE IF EXISTS t; {_creation(records(content)[0])};"
        f"COPY t FROM '{folder}/t.csv' (FORMAT csv, HEADER);\n\n"
        f"COPY (SELECT {sql} FROM t) TO '{folder}/typed.txt';\n\n"
    )
    done = _postgres(
        "postgres", folder, "--single", "-j", "-D", "data", "postgres", script=script.encode()
    )
    if b"ERROR" in done.stderr:
        raise QueryError(done.stderr.decode())
    return list(map(int, (folder / "typed.txt").read_text().split()))


DATABASES = [in_sqlite, in_duckdb, in_postgres]
