"""A text with what is known of it."""

import hashlib
from dataclasses import dataclass, field

AGGRESSIVE = ["insult", "hate", "threat", "sexual-harassment", "urging-self-harm", "doxxing"]
CATEGORIES = [*AGGRESSIVE, "profanity"]

# How far a doubtful row's labels are believed.
DOUBTFUL = 0.7
# How often readers take mere swearing for an attack.
SWEARING = 0.1


@dataclass
class Row:
    text: str
    aggression: float | None = None
    """The probability that it is aggressive, if anything says."""
    categories: dict[str, float] = field(default_factory=dict)
    """Those that are known."""
    group: str = ""
    """The key of the row that it is a variation of, or its own."""

    def __post_init__(self) -> None:
        self.text = " ".join(self.text.split())
        self.group = self.group or self.key

    @property
    def key(self) -> str:
        """Its name in data/labels."""
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]


def harmless(text: str) -> Row:
    """Whether it swears stays unknown."""
    return Row(text, 0, dict.fromkeys(AGGRESSIVE, 0))


def labelled(text: str, cell: str, doubtful: bool = False) -> Row:
    """A row that was labelled by the guide, with a cell such as `insult,threat`."""
    names = cell.split(",")
    belief = DOUBTFUL if doubtful else 1.0
    categories = {name: belief * (name in names) for name in AGGRESSIVE}
    aggression = max(*categories.values(), round(1 - belief, 2), SWEARING * ("profanity" in names))
    return Row(text, aggression, {**categories, "profanity": float("profanity" in names)})
