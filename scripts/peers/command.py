"""Times the `aggro` command whole, from process start, on small and large inputs."""

import csv
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from work import Work, seconds

Call = list[str | Path]


def peak_megabytes(call: Call) -> float:
    """By GNU time: a child of this process would inherit its high-water mark."""
    timed: Call = ["/usr/bin/time", "--format=%M", *call]
    ended = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(ended.stderr.split()[-1]) / 1000


def duration(call: Call, runs: int = 1) -> float:
    return seconds(runs, lambda: subprocess.check_call(call, stdout=subprocess.DEVNULL))


def cell(call: Call, runs: int = 1) -> str:
    memory = peak_megabytes(call)
    return f"{duration(call, runs) * 1000:,.0f} ms, {memory:.0f} MB"


def print_table(aggro: Path, work: Work) -> None:
    tweets, labels = work.read_tweets()
    comments = [
        " ".join(text.split()) for text in replace(work, tweets="offendes").read_tweets()[0]
    ]
    inputs = {
        "1 comment": comments[:1],
        f"{len(comments):,}": comments,
        "10 of 30,000 words": [" ".join(" ".join(comments).split()[:30_000])] * 10,
        "tweets": [" ".join(text.split()) for text in tweets],
    }
    timed = list(inputs)[:3]
    print("\n| Model |", " | ".join(timed), "| `--explain` on tweets, in plain runs |")
    print("|---|" + "--:|" * (len(timed) + 1))
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.txt") for number in range(len(inputs))]
        for file, lines in zip(files, inputs.values(), strict=True):
            file.write_text("\n".join(lines) + "\n", "utf-8")
        table = Path(folder, "train.csv")
        with table.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([("text", "label"), *zip(tweets, labels, strict=True)])

        models: dict[str, Call] = {"Embedded": []}
        for kind, options in [("bigru", ["--epochs=1"]), ("ngram", [])]:
            path = Path(folder, f"{kind}.aggro")
            subprocess.check_call([aggro, "train", kind, table, "--quiet", "--out", path, *options])
            models[f"`{kind}`"] = ["--model", path]
        for name, model in models.items():
            one, many, long, plain = (
                [aggro, "predict", file, "--quiet", "--threads=1", *model] for file in files
            )
            cost = duration([*plain, "--explain"]) / duration(plain, 3)
            print(f"| {name} | {cell(one, 9)} | {cell(many)} | {cell(long)} | {cost:.1f} |")
