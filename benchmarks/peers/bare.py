"""The ceiling: granian sending as many bytes as the path names, with or without one read."""

import os
import sqlite3
from functools import cache

HEADERS = [("Content-Type", "text/html; charset=utf-8")]


@cache
def page(path):
    return b"." * int(path[1:])


@cache
def database():
    if (address := os.environ["BARE_DATABASE"]).startswith("postgres"):
        import psycopg

        return psycopg.connect(address, autocommit=True)
    return sqlite3.connect(address, check_same_thread=False)


def sending(scope, protocol):
    protocol.write_bytes(200, HEADERS, page(scope.path))


def reading(scope, protocol):
    database().execute("SELECT version FROM editorial_siteversion").fetchall()
    protocol.write_bytes(200, HEADERS, page(scope.path))
