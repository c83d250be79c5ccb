"""Scores an archive of tweets on Apache Spark, by piping each partition through `aggro predict`.

    spark-submit --master URL score_archive.py ARCHIVE OUT --aggro PROGRAM [--model MODEL]

ARCHIVE is JSON Lines, in any number of files, with an `id` and a `text` in each line. OUT gets a
line for each tweet. The program and the model are shipped to the executors, so the program must be
built for their system.
"""

import argparse
import shlex
from pathlib import Path

from pyspark import SparkContext


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("out")
    parser.add_argument("--aggro", type=Path, required=True, help="the built command")
    parser.add_argument("--model", type=Path, help="default: the embedded Spanish detector")
    arguments = parser.parse_args()

    # An executor finds shipped files in its working folder. Naming the id column makes a tweet
    # with no id an error, where its place in the partition would pass for one.
    command = [f"./{arguments.aggro.name}", "predict", "-", "--format=jsonl", "--id-column=id"]
    # Spark gives each task one core.
    command.append("--threads=1")
    with SparkContext(appName="score tweets") as spark:
        spark.addFile(str(arguments.aggro.resolve()))
        if arguments.model:
            spark.addFile(str(arguments.model.resolve()))
            command.append(f"--model=./{arguments.model.name}")
        tweets = spark.textFile(arguments.archive)
        # Without `checkCode`, a partition that fails would just come out short.
        tweets.pipe(shlex.join(command), checkCode=True).saveAsTextFile(arguments.out)


if __name__ == "__main__":
    main()
