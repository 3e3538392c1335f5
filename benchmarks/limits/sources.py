"""Lists of sources, through `sources import --preview`."""

import zipfile

import openpyxl

from benchmarks.limits.capped_portal import MB, Limit


def preview(portal, path):
    return portal.command("sources", "sites", "import", path, "--preview")


def listing(portal, text):
    (path := portal.folder / "sites.csv").write_text(text)
    return preview(portal, path)


def rows(portal, number):
    return listing(portal, "".join(f"club{each}.example.org\n" for each in range(number)))


def size(portal, bytes):
    lines = "".join(f"club{each}.example.org,{'note ' * 200}\n" for each in range(20_000))
    return listing(portal, lines.ljust(bytes, "\n"))


def workbook(portal, unpacked):
    book, path = openpyxl.Workbook(), portal.folder / "sites.xlsx"
    book.active.append(["club.example.org"])
    book.save(path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(unpacked - sum(p.file_size for p in archive.infolist())))
    return preview(portal, path)


def address(portal, length):
    url = f"https://club{length}.example.org/".ljust(length, "a")
    return portal.command("sources", "sites", "add", url)


LIMITS = [
    Limit("List of sources, bytes", 20 * MB, size, "larger than 20 MB"),
    Limit("List of sources, rows", 50_000, rows, "more than 50,000 rows"),
    Limit("Workbook once unpacked, bytes", 100 * MB, workbook, "more than 100 MB"),
    Limit("A source's address", 2048, address, "2,048"),
]
