"""The ceiling: granian sending as many bytes as the path names, with or without one read."""

import os
import sqlite3
from functools import cache


@cache
def reply(path):
    size = path[1:]
    return [("Content-Type", "text/html"), ("Content-Length", size)], [b"." * int(size)]


@cache
def database():
    if (address := os.environ["BARE_DATABASE"]).startswith("postgres"):
        import psycopg

        return psycopg.connect(address, autocommit=True)
    return sqlite3.connect(address, check_same_thread=False)


def sending(environ, start_response):
    headers, body = reply(environ["PATH_INFO"])
    start_response("200 OK", headers)
    return body


def reading(environ, start_response):
    database().execute("SELECT version FROM editorial_siteversion").fetchall()
    return sending(environ, start_response)
