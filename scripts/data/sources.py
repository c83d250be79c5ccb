"""Reads the Spanish corpora, whose labels are in data/labels."""

import csv
import gzip
import json
from collections.abc import Callable, Iterator
from pathlib import Path


def table(path: Path, delimiter: str = ",") -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter=delimiter)


def clandestino(data: Path) -> Iterator[str]:
    return (row["comment"] or "" for row in table(data / "clandestino/clandestino.tsv", "\t"))


def jigsaw(data: Path) -> Iterator[str]:
    rows = table(data / "jigsaw-multilingual/validation.csv")
    return (row["comment_text"] for row in rows if row["lang"] == "es")


def toxicity(data: Path) -> Iterator[str]:
    paths = sorted(data.glob("toxicity-es/*.csv"))
    return (row["text"] for path in paths for row in table(path))


def emo50k(data: Path) -> Iterator[str]:
    with gzip.open(data / "emo50k/emo50k.json.gz", "rt", encoding="utf-8") as file:
        yield from (json.loads(line)["text"] for line in file)


def reddit(data: Path) -> Iterator[str]:
    return (row["body"] or "" for row in table(data / "reddit-argentina/reddit_data.csv"))


SPANISH: dict[str, Callable[[Path], Iterator[str]]] = {
    "clandestino": clandestino,
    "jigsaw-multilingual": jigsaw,
    "toxicity-es": toxicity,
    "emo50k": emo50k,
    "reddit-argentina": reddit,
}
