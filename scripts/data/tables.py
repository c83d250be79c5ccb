"""Writes the tables that the ready detectors learn from, as JSON Lines, to standard output.

tables.py CORPORA encoder PASS      pass 1 or 2 of the large detector
tables.py CORPORA texts             every text, for the embedded detector's vocabulary
tables.py CORPORA questions         what the large detector is to judge for the embedded one
tables.py CORPORA student ANSWERS   what the embedded detector learns from, given those answers
tables.py CORPORA calibration       the rows that the others leave out, to calibrate both on

`CORPORA` is the folder of the public corpora that data/README.md names.
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from corpus import gather
from rows import CATEGORIES, Row
from sources import SPANISH
from variations import about_names, denied, lone_sentences, other_meaning, proper_names, same_meaning

Sources = dict[str, list[Row]]

# Training reads only the start of a longer text.
LONGEST = 320

# The share of a source's plainly harmless rows that the encoder sees in a pass: they teach least.
HARMLESS_SHARES = {"emo50k": 0.25, "reddit-argentina": 0.2, "clandestino": 0.3, "starter": 0.5}
# The share of a source that the second pass takes again.
SECOND_SHARES = {"emo50k": 1, "written": 0.4, "starter": 0.15}
# How many rows with their own labels the encoder sees of each English source, and the student.
ENGLISH_ROWS = {"encoder": 200, "student": 2_000}
# How many variations the student sees of each row that we labelled, unless it is real and
# plainly harmless. Real Mexican tweets are the scarcest, and teach most.
VARIATIONS = {"written": 2, "starter": 1, "emo50k": 6, "reddit-argentina": 2}
# Harmless written rows with one of these get twice as many, since one word carries their label.
NEGATION = re.compile(r"(?i)\b(no|nunca|jamás|nadie|not|never)\b")


def is_ours(row: Row) -> bool:
    return len(row.categories) == len(CATEGORIES)


def is_reserved(row: Row) -> bool:
    """One in sixteen of the rows that we labelled."""
    return is_ours(row) and row.group.endswith("0")


def is_plain(row: Row) -> bool:
    return not row.aggression and not row.categories.get("profanity")


def mapped(sources: Sources, most: int, chance: random.Random) -> Iterator[Row]:
    """Some rows of each source that have only its own labels."""
    for rows in sources.values():
        rows = [row for row in rows if row.aggression is not None and not is_ours(row)]
        yield from chance.sample(rows, min(len(rows), most))


def for_encoder(sources: Sources, number: int) -> Iterator[Row]:
    chance = random.Random(number)
    yield from mapped(sources, ENGLISH_ROWS["encoder"], chance)
    for name, rows in sources.items():
        share = 1 if number == 1 else SECOND_SHARES.get(name, 0.25)
        for row in filter(is_ours, rows):
            if chance.random() < share * (HARMLESS_SHARES.get(name, 1) if is_plain(row) else 1):
                yield row


def for_calibration(sources: Sources) -> Iterator[Row]:
    """Mostly real text, where aggression is far rarer than among the written rows."""
    for name, rows in sources.items():
        yield from list(filter(is_reserved, rows))[:: 1 if name in SPANISH else 4]


def questions(sources: Sources, chance: random.Random) -> Iterator[Row]:
    for name, rows in sources.items():
        unknown = [row for row in rows if row.aggression is None and len(row.text) <= 160]
        yield from chance.sample(unknown, min(len(unknown), 7_000 if name in SPANISH else 1_200))
    telling = [
        row for rows in sources.values() for row in rows if is_ours(row) and not is_plain(row)
    ]
    yield from (other_meaning(row, telling, chance) for row in chance.sample(telling, 25_000))


def for_student(sources: Sources, answers: list[Row], chance: random.Random) -> Iterator[Row]:
    yield from (row for row in answers if not is_reserved(row))
    yield from mapped(sources, ENGLISH_ROWS["student"], chance)
    ours = [row for rows in sources.values() for row in rows if is_ours(row)]
    harmless = [row for row in ours if is_plain(row) and len(row.text) < 70]
    names = proper_names(row for row in sources["emo50k"] if is_plain(row))
    yield from about_names(names, ours, chance)
    for name, rows in sources.items():
        for row in filter(is_ours, rows):
            yield row
            yield from lone_sentences(row, chance) if is_plain(row) else denied(row, chance)
            count = 0 if name in SPANISH and is_plain(row) else VARIATIONS.get(name, 1)
            if name == "written" and not round(row.aggression or 0) and NEGATION.search(row.text):
                count *= 2
            for _ in range(count):
                yield same_meaning(row, harmless, names, chance)


def read(path: str) -> Iterator[Row]:
    with open(path, encoding="utf-8") as file:
        for record in map(json.loads, file):
            categories = {name: record[name] for name in CATEGORIES}
            yield Row(record["text"], record["aggression"], categories, record["group"])


def table(corpora: str, *arguments: str) -> Iterator[Row]:
    gathered = gather(Path(corpora)).items()
    sources = {name: [row for row in rows if len(row.text) <= LONGEST] for name, rows in gathered}
    if arguments == ("calibration",):
        return for_calibration(sources)
    sources = {name: [r for r in rows if not is_reserved(r)] for name, rows in sources.items()}
    match arguments:
        case ("encoder", number):
            return for_encoder(sources, int(number))
        case ("texts",):
            # English is the larger part of the text, and the smaller part of the job.
            steps = {name: 1 if name in {*SPANISH, "written", "starter"} else 4 for name in sources}
            return (row for name, rows in sources.items() for row in rows[:: steps[name]])
        case ("questions",):
            return questions(sources, random.Random(0))
        case ("student", answers):
            return for_student(sources, list(read(answers)), random.Random(0))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    for row in table(*sys.argv[1:]):
        record = {"text": row.text, "aggression": row.aggression, "group": row.group}
        print(json.dumps(record | row.categories, ensure_ascii=False))
