"""Prints the anchors of adapting: a fixed sample of data/written.

python3 scripts/anchors.py > crates/aggro-profile/src/adapting/anchors.txt
"""

import random
from pathlib import Path

WRITTEN = Path(__file__).parent.parent / "data" / "written"
# The first of these that a row has is its kind.
QUOTAS = {
    "threat": 500,
    "doxxing": 80,
    "urging-self-harm": 80,
    "sexual-harassment": 100,
    "hate": 140,
    "none": 600,
}
# Longer texts are scored in parts too, which takes time.
MOST_CHARACTERS = 110


def main() -> None:
    kinds: dict[str, list[str]] = {kind: [] for kind in QUOTAS}
    for path in sorted(WRITTEN.glob("*.tsv")):
        for line in path.read_text(encoding="utf-8").splitlines()[1:]:
            text, categories = line.split("\t")[:2]
            kind = next((kind for kind in QUOTAS if kind in categories.split(",")), None)
            if kind and len(text) <= MOST_CHARACTERS:
                kinds[kind].append(text)
    chooser = random.Random(0)
    for kind, quota in QUOTAS.items():
        print(*chooser.sample(kinds[kind], quota), sep="\n")


if __name__ == "__main__":
    main()
