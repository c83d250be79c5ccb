"""Writes the tables that the ready detectors learn from, as JSON Lines, to standard output.

tables.py CORPORA encoder PASS      pass 1, 2 or 3 of the encoder
tables.py CORPORA texts             every text, for the BiGRU's vocabulary
tables.py CORPORA questions         what the encoder is to judge for the BiGRU
tables.py CORPORA student ANSWERS   what the BiGRU learns from, given those answers
tables.py CORPORA ngrams            what the n-grams learn from
tables.py CORPORA reserved          the rows that the others leave out, to calibrate on
tables.py CORPORA calibration       mostly the real ones of those, to calibrate on after that

`CORPORA` is the folder of the public corpora that data/README.md names.
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from corpus import gather
from rows import CATEGORIES, Row
from sources import SPANISH
from variations import (
    about_names,
    denied,
    lone_sentences,
    other_meaning,
    proper_names,
    same_meaning,
)

Sources = dict[str, list[Row]]

# Training reads only the start of a longer text.
LONGEST = 320

# The share of a source's plainly harmless rows that the encoder sees in a pass: they teach least.
HARMLESS_SHARES = {"emo50k": 0.25, "reddit-argentina": 0.2, "clandestino": 0.3, "starter": 0.5}
# The share of a source that a later pass takes again.
LATER_SHARES = {"emo50k": 1, "written": 0.4, "starter": 0.15}
# How many rows with their own labels each model sees of each English source.
ENGLISH_ROWS = {"encoder": 200, "student": 3_500}
# The n-grams are there to know how often a word is an attack in real Spanish. Written look-alikes,
# clandestino's sentences and English all blur that.
FOR_NGRAMS = ["emo50k", "reddit-argentina", "toxicity-es", "jigsaw-multilingual", "starter"]
# The categories of which the real rows have enough to calibrate on.
COMMON = ["insult", "hate", "profanity"]
# How much the teacher's probability of aggression counts beside a row's own label.
TEACHER_SHARE = 0.25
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
        share = 1 if number == 1 else LATER_SHARES.get(name, 0.25)
        for row in filter(is_ours, rows):
            if chance.random() < share * (HARMLESS_SHARES.get(name, 1) if is_plain(row) else 1):
                yield row


def for_calibration(sources: Sources) -> Iterator[Row]:
    """Mostly real text, where aggression is far rarer than among the written rows."""
    for name, rows in sources.items():
        for row in list(filter(is_reserved, rows))[:: 1 if name in SPANISH else 8]:
            yield replace(row, categories={each: row.categories[each] for each in COMMON})


def questions(sources: Sources, chance: random.Random) -> Iterator[Row]:
    for name, rows in sources.items():
        short = [row for row in rows if len(row.text) <= 200]
        yield from filter(is_ours, short)
        others = [row for row in short if not is_ours(row)]
        yield from others if name in SPANISH else chance.sample(others, min(len(others), 1_200))
    telling = [
        row for rows in sources.values() for row in rows if is_ours(row) and not is_plain(row)
    ]
    yield from (other_meaning(row, telling, chance) for row in chance.sample(telling, 25_000))


def taught(row: Row, answer: Row | None) -> Row:
    """With a softer label, and with the teacher's state among its categories."""
    if answer is None or answer.aggression is None or row.aggression is None:
        return row
    moved = TEACHER_SHARE * (answer.aggression - row.aggression)
    state = {name: value for name, value in answer.categories.items() if name not in CATEGORIES}
    return Row(row.text, round(row.aggression + moved, 3), row.categories | state, row.group)


def for_student(sources: Sources, answers: list[Row], chance: random.Random) -> Iterator[Row]:
    known = {row.text for rows in sources.values() for row in rows if row.aggression is not None}
    yield from (row for row in answers if row.text not in known and not is_reserved(row))
    answered = {row.text: row for row in answers}
    for row in mapped(sources, ENGLISH_ROWS["student"], chance):
        yield taught(row, answered.get(row.text))
    ours = [row for rows in sources.values() for row in rows if is_ours(row)]
    harmless = [row for row in ours if is_plain(row) and len(row.text) < 70]
    names = proper_names(row for row in sources["emo50k"] if is_plain(row))
    yield from about_names(names, ours, chance)
    for name, rows in sources.items():
        for row in filter(is_ours, rows):
            yield from lone_sentences(row, chance) if is_plain(row) else denied(row, chance)
            count = 0 if name in SPANISH and is_plain(row) else VARIATIONS.get(name, 1)
            if name == "written" and not round(row.aggression or 0) and NEGATION.search(row.text):
                count *= 2
            soft = taught(row, answered.get(row.text))
            yield soft
            yield from (same_meaning(soft, harmless, names, chance) for _ in range(count))


def read(path: str) -> Iterator[Row]:
    with open(path, encoding="utf-8") as file:
        for record in map(json.loads, file):
            text, aggression, group = map(record.pop, ("text", "aggression", "group"))
            yield Row(text, aggression, record, group)


def table(corpora: str, *arguments: str) -> Iterator[Row]:
    gathered = gather(Path(corpora)).items()
    sources = {name: [row for row in rows if len(row.text) <= LONGEST] for name, rows in gathered}
    if arguments == ("reserved",):
        return (row for rows in sources.values() for row in rows if is_reserved(row))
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
        case ("ngrams",):
            return (row for name in FOR_NGRAMS for row in sources[name] if is_ours(row))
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
