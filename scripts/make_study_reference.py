"""Remake the figures that `stcm reproduce` compares with: python scripts/make_study_reference.py FOLDER

FOLDER holds data/polymod (the published survey), and in reference/ the files polymod-results.csv and
polblogs-results.csv, which summarise runs of the authors' program.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import coo_array

from stcm.runtime.versioned import write_versioned
from stcm.study.link_shares import cumulative_link_shares
from stcm.study.results import QUANTITIES, REFERENCE

AGE_LIMITS = [20, 30, 50, 70]
CREDIT = (
    "The authors' runs: for the blogs, the 100 runs published by Gonçalves, Fierens and Rêgo 2026, JASSS 29(2) 6; "
    "for POLYMOD, their program run again on their inputs. The survey's shares of links are computed from "
    "Mossong et al. 2008, POLYMOD social contact data, doi:10.5281/zenodo.3874557."
)


def authors_runs(path: Path, size: str) -> list[dict]:
    table = pl.read_csv(path).rename({size: "size", "lost_stubs": "edges_lost", "lost_stubs_sd": "edges_lost_sd"})
    return [
        {key: row[key] for key in ("size", "p", "runs")}
        | {name: [row[name], row[f"{name}_sd"]] for name in QUANTITIES if name in row}
        for row in table.iter_rows(named=True)
    ]


def survey_link_shares(folder: Path) -> list:
    """By the authors' rules: contacts of unknown age are left out, and participants of unknown age count as 70+."""
    people, contacts = (
        pl.read_csv(folder / f"2008_Mossong_POLYMOD_{name}_common.csv", null_values="NA", infer_schema_length=None)
        for name in ("participant", "contact")
    )
    age = pl.coalesce("cnt_age_exact", pl.mean_horizontal("cnt_age_est_min", "cnt_age_est_max"))
    contacts = contacts.select("part_id", age=age).drop_nulls().join(people.with_row_index(), on="part_id")
    cells = contacts["index"].to_numpy(), np.digitize(contacts["age"], AGE_LIMITS)
    counts = coo_array((np.ones(len(contacts)), cells), shape=(len(people), len(AGE_LIMITS) + 1)).tocsr()
    strata = np.digitize(people["part_age"].fill_null(AGE_LIMITS[-1]), AGE_LIMITS)
    print(f"The survey: {contacts['part_id'].n_unique():,} participants, {len(contacts):,} contacts")
    return cumulative_link_shares(counts, strata).round(4).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(__file__).parents[2] / "shared")
    parser.add_argument("-o", "--output", type=Path, default=REFERENCE)
    arguments = parser.parse_args()
    content = {
        "credit": CREDIT,
        "polymod": authors_runs(arguments.folder / "reference/polymod-results.csv", "n"),
        "polblogs": authors_runs(arguments.folder / "reference/polblogs-results.csv", "copies"),
        "survey_link_shares": survey_link_shares(arguments.folder / "data/polymod"),
    }
    write_versioned(arguments.output, "study-reference", 1, content)


if __name__ == "__main__":
    main()
