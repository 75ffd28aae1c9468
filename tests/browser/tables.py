"""Reading and writing the CSV files around a report."""

import csv


def read(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def downloaded(page):
    """The rows that the explorer's download button gives."""
    with page.expect_download() as download:
        page.click("#download")
    return read(download.value.path())
