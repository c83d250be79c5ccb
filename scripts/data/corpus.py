"""Gathers every text that a shipped model may learn from, with our labels where we have them."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from english import ENGLISH
from rows import Row, labelled
from sources import SPANISH, table

DATA = Path(__file__).resolve().parents[2] / "data"

# A few of clandestino's rows hold many others, with their labels.
GLUED = re.compile(r" (Toxic|Neutral|Benign) ")


def gather(corpora: Path) -> dict[str, list[Row]]:
    """The distinct rows of each source."""
    labels = {row["key"]: row for path in DATA.glob("labels/*.tsv") for row in table(path, "\t")}
    sources = {name: map(Row, read(corpora)) for name, read in SPANISH.items()}
    gathered: dict[str, Iterator[Row]] = {"written": written(), "starter": starter(), **sources}
    gathered |= {name: read(corpora) for name, read in ENGLISH.items()}
    # Rows that also stand in a set that the models are scored on.
    withheld = set((DATA / "labels/withheld.txt").read_text().split())
    seen = {""}

    def relabelled(name: str, rows: Iterator[Row]) -> Iterator[Row]:
        for row in rows:
            ours = labels.get(row.key) if name != "written" else None
            if row.text in seen or row.key in withheld or GLUED.search(row.text):
                continue
            seen.add(row.text)
            if ours is None:
                yield Row(unmasked(row.text), row.aggression, row.categories)
            elif ours["categories"] != "unusable":
                sure = labelled(row.text, ours["categories"])
                disputed = (
                    row.aggression is not None
                    and abs(row.aggression - (sure.aggression or 0)) > 0.5
                )
                doubtful = disputed or ours["doubtful"] == "1"
                yield labelled(unmasked(row.text), ours["categories"], doubtful)

    return {name: list(relabelled(name, rows)) for name, rows in gathered.items()}


def written() -> Iterator[Row]:
    for path in sorted(DATA.glob("written/*.tsv")):
        yield from (labelled(row["text"], row["categories"]) for row in table(path, "\t"))


def starter() -> Iterator[Row]:
    for path in sorted(DATA.glob("starter/*.tsv")):
        for row in table(path, "\t"):
            yield Row(row["text"], float(row["label"] == "aggressive"))


def unmasked(text: str) -> str:
    """Fills a corpus's masks with what people write, so that no mask tells a source's labels."""
    chance = random.Random(text)
    fillings = {
        r"_usr|\[USER\]|<user>": ["@usuario"],
        r"_url|\[URL\]": ["<URL>", ""],
        r"( ?_emo)+": ["", "", "", *(" " + emoji for emoji in "😂😭😡🙄❤😍😒🤔😅")],
        r"_num|<number>": list("123578") + ["10", "20"],
        r"\[NAME\]": ["Alex", "Maria", "John", "Sam", "Kate", "Luis", "Mike", "Ana"],
    }
    for mask, choices in fillings.items():
        text = re.sub(mask, chance.choice(choices), text)
    return text
