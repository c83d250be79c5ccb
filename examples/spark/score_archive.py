"""Scores an archive of tweets on Apache Spark, by giving each partition to `aggro predict`.

    spark-submit --master URL score_archive.py ARCHIVE OUT --aggro PROGRAM [--model MODEL]

ARCHIVE is JSON Lines, in any number of files, with an `id` and a `text` in each line. OUT gets a
line for each tweet. The program and the model are shipped to the executors, so the program must be
built for their system.
"""

import argparse
import json
import subprocess
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

from pyspark import SparkContext, SparkFiles


def score(program: str, model: str | None, lines: Iterable[str]) -> Iterator[str]:
    """Runs in the task, since only there can `SparkFiles` tell where the shipped files are."""
    # Spark gives each task one core.
    options = ["--format=jsonl", "--id-column=id", "--threads=1"]
    if model:
        options.append(f"--model={SparkFiles.get(model)}")
    with TemporaryFile() as tweets, TemporaryFile() as answers:
        for line in filter(str.strip, lines):
            # The command would give it its place in the partition, which would pass for an id.
            tweet_id = json.loads(line.lstrip("\ufeff")).get("id")
            if tweet_id is None or not str(tweet_id).strip():
                raise ValueError(f"a tweet has no id: {line[:200]!r}")
            tweets.write(line.encode() + b"\n")
        tweets.seek(0)
        command = [SparkFiles.get(program), "predict", "-", *options]
        subprocess.run(command, stdin=tweets, stdout=answers, check=True)
        answers.seek(0)
        yield from (answer.decode().rstrip("\n") for answer in answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("out")
    parser.add_argument("--aggro", type=Path, required=True, help="the built command")
    parser.add_argument("--model", type=Path, help="default: the embedded Spanish detector")
    arguments = parser.parse_args()

    with SparkContext(appName="score tweets") as spark:

        def ship(path: Path) -> str:
            spark.addFile(str(path.resolve()))
            return path.resolve().name

        model = ship(arguments.model) if arguments.model else None
        scorer = partial(score, ship(arguments.aggro), model)
        spark.textFile(arguments.archive).mapPartitions(scorer).saveAsTextFile(arguments.out)


if __name__ == "__main__":
    main()
