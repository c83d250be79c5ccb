"""What a peer is asked to do, and how it is timed."""

import csv
import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

Figure = tuple[str, str, float]
"""A job, the peer that did it, and a value in the unit that `measure` gives for that job."""


@dataclass(frozen=True)
class Work:
    """The options that the `measure` program takes too."""

    data: Path
    threads: int
    tweets: str
    feeds: str
    hidden: int | None
    dim: int | None
    encoder: str

    def read_tweets(self) -> tuple[list[str], list[int]]:
        folder = self.data / self.tweets
        if self.tweets == "offendes":
            with (folder / "training_set.tsv").open(encoding="utf-8", newline="") as file:
                rows = list(csv.DictReader(file, delimiter="\t"))
            labels = [int(row["label"].startswith("OF")) for row in rows]
            return [row["comment"] for row in rows], labels
        labels = [int(label) for label in lines(folder / "mex20_train_labels.txt")]
        return lines(folder / "mex20_train.txt"), labels

    def read_feeds(self) -> tuple[list[list[str]], list[str]]:
        folder = self.data / self.feeds
        truth = [line.split(":::") for line in lines(folder / "truth.txt") if line]
        trees = (ElementTree.parse(folder / f"{row[0]}.xml") for row in truth)
        feeds = [[tweet.text or "" for tweet in tree.iter("document")] for tree in trees]
        return feeds, [row[-1] for row in truth]


def lines(path: Path) -> list[str]:
    return path.read_bytes().decode().removesuffix("\n").split("\n")


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def seconds(runs: int, work: Callable[[], object]) -> float:
    """The median of some runs. With several, one more comes first to warm up."""
    times = []
    for _ in range(runs + (runs > 1)):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[-runs:])
