"""Scores an archive of tweets on Apache Spark, by giving each partition to `aggro predict`.

    spark-submit --master URL score_archive.py ARCHIVE OUT --aggro PROGRAM [--model MODEL]

ARCHIVE is JSON Lines in any layout that the command knows, in any number of files. The parts of
OUT hold, in order, what one run would print for those files joined in the order of their names.
The program and the model are shipped to the executors, so the program must be built for their
system.
"""

import argparse
import json
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import unquote

from pyspark import SparkFiles, StorageLevel
from pyspark.sql import SparkSession

# The command tells the layout, and whether there are ids, from the start of its input. So every
# partition is read after this many of the archive's first lines.
HEAD_LINES = 100


@dataclass(frozen=True)
class Scorer:
    """The names of the shipped files. Only a task can ask `SparkFiles` where they are."""

    program: str
    model: str | None

    def score(self, lines: Iterable[str]) -> Iterator[str]:
        # Spark gives each task one core.
        command = [SparkFiles.get(self.program), "predict", "-", "--format=jsonl", "--threads=1"]
        if self.model:
            command.append(f"--model={SparkFiles.get(self.model)}")
        with TemporaryFile() as tweets, TemporaryFile() as answers:
            tweets.writelines(line.encode() + b"\n" for line in lines)
            tweets.seek(0)
            subprocess.run(command, stdin=tweets, stdout=answers, check=True)
            answers.seek(0)
            yield from (answer.decode().rstrip("\n") for answer in answers)


def renumbered(answer: str, index: int) -> str:
    """An answer opens with its id."""
    return f'{{"id":"{index + 1}",{answer.split(",", 1)[1]}'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("out")
    parser.add_argument("--aggro", type=Path, required=True, help="the built command")
    parser.add_argument("--model", type=Path, help="default: the embedded detector")
    arguments = parser.parse_args()

    with SparkSession.builder.appName("score tweets").getOrCreate() as session:
        spark = session.sparkContext

        def ship(path: Path) -> str:
            spark.addFile(str(path.resolve()))
            return path.resolve().name

        scorer = Scorer(ship(arguments.aggro), ship(arguments.model) if arguments.model else None)
        # A folder is listed in no fixed order.
        files = sorted(map(unquote, session.read.text(arguments.archive).inputFiles()))
        lines = spark.textFile(",".join(files)).filter(str.strip)
        head = lines.take(HEAD_LINES)

        # Read twice, the head repeats its own ids, while ids that the command counts go on.
        twice = spark.parallelize(head + head, 1).mapPartitions(scorer.score).collect()
        skipped = len(twice) // 2
        is_counted = (
            bool(twice) and json.loads(twice[-1])["id"] != json.loads(twice[skipped - 1])["id"]
        )

        answers = lines.mapPartitions(
            lambda part: islice(scorer.score(chain(head, part)), skipped, None)
        )
        if is_counted:
            # Numbering counts each partition first, which must not score it twice.
            numbered = answers.persist(StorageLevel.DISK_ONLY).zipWithIndex()
            answers = numbered.map(lambda pair: renumbered(*pair))
        answers.saveAsTextFile(arguments.out)


if __name__ == "__main__":
    main()
