"""Measures what adapting gains from a few labels, on the five folds of mex-a3t-2020.

Usage: adapting.py AGGRO CORPORA, where AGGRO is the built command. Prints a Markdown table.
"""

import csv
import io
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

Row = tuple[str, bool]
Chooser = Callable[[list[Row], random.Random], list[Row]]

FOLDS = 5
DRAWS = 3
RARE_SHARE = 0.05
FUNCTIONAL = Path(__file__).parents[1] / "data/functional/test.tsv"


def run(*arguments: str | Path, rows: list[Row]) -> str:
    """The command's output, with these rows as its input."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", newline="", suffix=".csv") as file:
        csv.writer(file).writerows([("text", "label"), *((text, int(y)) for text, y in rows)])
        file.flush()
        call = [sys.argv[1], *arguments, file.name]
        return subprocess.run(call, capture_output=True, check=True, encoding="utf-8").stdout


def flags(rows: list[Row], model: Path | None) -> list[bool]:
    lines = run("predict", *([f"--model={model}"] if model else []), rows=rows).splitlines()
    return [json.loads(line)["label"] in ("1", "aggressive") for line in lines]


def at_random(count: int) -> Chooser:
    return lambda pool, draw: draw.sample(pool, count)


def queue(pool: list[Row], draw: random.Random) -> list[Row]:
    return draw.sample([r for r, flag in zip(pool, flags(pool, None), strict=True) if flag], 500)


def picked(pool: list[Row], _: random.Random) -> list[Row]:
    table = run("pick", "--rows=300", rows=pool).removeprefix("\ufeff")
    return [pool[int(row["id"]) - 1] for row in csv.DictReader(io.StringIO(table))]


def thinned(rows: list[Row], draw: random.Random) -> list[Row]:
    """With aggression as rare as it is in a whole stream of messages."""
    harmless, aggressive = ([row for row in rows if row[1] == side] for side in (False, True))
    rows = harmless + draw.sample(aggressive, round(len(harmless) * RARE_SHARE / (1 - RARE_SHARE)))
    return draw.sample(rows, len(rows))


def measure(
    rows: list[Row], threats: list[Row], choose: Chooser | None, seed: int, is_rare: bool
) -> tuple[float, float]:
    """F1 over all the folds, and the least share of the threats that a fold's model catches."""
    right = wrong = 0
    caught = []
    for fold in range(FOLDS):
        draw = random.Random(seed * FOLDS + fold)
        pool, scored = [r for line, r in enumerate(rows) if line % FOLDS != fold], rows[fold::FOLDS]
        if is_rare:
            pool, scored = thinned(pool, draw), thinned(scored, draw)
        with tempfile.TemporaryDirectory() as folder:
            model = None
            if choose:
                model = Path(folder, "adapted.aggro")
                run("train", "best", "--out", model, rows=choose(pool, draw))
            answers = flags(scored + threats, model)
        for (_, truth), flag in zip(scored, answers, strict=False):
            right, wrong = right + (truth and flag), wrong + (truth != flag)
        caught.append(sum(answers[len(scored) :]) / len(threats))
    return 2 * right / (2 * right + wrong), min(caught)


def main() -> None:
    corpus = Path(sys.argv[2], "mex-a3t-2020")
    texts, labels = (
        (corpus / name).read_text("utf-8").rstrip("\n").split("\n")
        for name in ["mex20_train.txt", "mex20_train_labels.txt"]
    )
    rows = [(text, label.strip() == "1") for text, label in zip(texts, labels, strict=True)]
    with FUNCTIONAL.open(encoding="utf-8", newline="") as file:
        tests = csv.DictReader(file, delimiter="\t")
        threats = [(test["text"], True) for test in tests if test["kind"].startswith("threat")]

    trials: list[tuple[str, Chooser | None, bool]] = [
        ("None", None, False),
        *((f"{count:,} at random", at_random(count), False) for count in [50, 200, 1000]),
        ("500 that the detector flagged", queue, False),
        ("None, where 5% are aggressive", None, True),
        ("300 at random, likewise", at_random(300), True),
        ("300 from `aggro pick`, likewise", picked, True),
    ]
    print("| Rows | F1 in each draw | Threats caught, at least |\n|---|--:|--:|")
    for name, choose, is_rare in trials:
        draws = range(DRAWS if choose or is_rare else 1)
        results = [measure(rows, threats, choose, seed, is_rare) for seed in draws]
        scores = ", ".join(f"{f1:.3f}" for f1, _ in results)
        print(f"| {name} | {scores} | {min(caught for _, caught in results):.0%} |", flush=True)


if __name__ == "__main__":
    main()
