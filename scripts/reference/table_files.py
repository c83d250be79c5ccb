#!/usr/bin/env python3
"""Writes made-up messages as pandas saves them, to crates/aggro-corpus/tests/fixtures.

Needs pandas, pyarrow and openpyxl.
"""

from pathlib import Path

import pandas as pd

FIXTURES = Path(__file__).parents[2] / "crates/aggro-corpus/tests/fixtures"
FIRST_ID = 10**18 + 1


def write_flat() -> None:
    times = ["2024-03-05 18:30:00", "2024-03-06 00:00:01", None]
    table = pd.DataFrame(
        {
            "id": range(FIRST_ID, FIRST_ID + 3),
            "user": pd.Categorical(["ana", "beto", "ana"]),
            "created_at": pd.to_datetime(times).as_unit("ns"),
            "reply_to_user": [None, "ana", None],
            "in_reply_to_id": [None, 7, None],
            "is_retweet": [False, True, False],
            "label": [0, 1, 0],
            "score": [0.25, 1.5, None],
            "text": ["año", '=dos, "2"\nlíneas 🌮', None],
        }
    )
    table.to_csv(FIXTURES / "messages.csv", index=False)
    table.to_parquet(FIXTURES / "snappy.parquet", row_group_size=2)
    in_zone = table.created_at.dt.tz_localize("UTC").dt.as_unit("ms")
    table.assign(created_at=in_zone).to_parquet(FIXTURES / "zstd.parquet", compression="zstd")

    with pd.ExcelWriter(FIXTURES / "messages.xlsx") as workbook:
        pd.DataFrame({"Informe": ["de 2024"]}).to_excel(workbook, sheet_name="Portada", index=False)
        table.astype({"id": str}).to_excel(workbook, sheet_name="Marzo", index=False)
        workbook.sheets["Marzo"]["I3"].data_type = "s"  # Text, though it starts as a formula does.
        rounded = pd.DataFrame({"user_id": [11, 9.06e17], "text": ["uno", "dos"]})
        rounded.to_excel(workbook, sheet_name="Abril", index=False, startrow=2, startcol=1)
        workbook.sheets["Abril"]["A1"] = "Informe"


def write_nested() -> None:
    tweets = {
        "id_str": ["1", "2"],
        "text": ["ent…", "corto"],
        "extended_tweet": [{"full_text": "entero"}, None],
        "user": [{"id": 11, "screen_name": "ana"}, {"id": 22, "screen_name": "beto"}],
        "entities": [{"user_mentions": []}, {"user_mentions": [{"screen_name": "ana"}]}],
    }
    pd.DataFrame(tweets).to_parquet(FIXTURES / "nested.parquet", compression="gzip")


def write_repeated() -> None:
    """Its dictionary holds the text once, so its metadata states a small size."""
    pd.DataFrame({"text": ["ja" * 5000] * 200}).to_parquet(FIXTURES / "repeated.parquet")


if __name__ == "__main__":
    write_flat()
    write_nested()
    write_repeated()
