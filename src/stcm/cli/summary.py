"""A fitted model in figures."""

from typing import Any

import stcm

_WIDEST_MIXING = 16


def model_summary(model: "stcm.Model") -> tuple[str, dict[str, Any]]:
    """As text and as JSON data."""
    pooled = model.to_distribution() if isinstance(model, stcm.SequenceModel) else model
    assert isinstance(pooled, stcm.DistributionModel)
    figures = {"shares": pooled.shares, "mean_degrees": pooled.mean_degrees, "mixing": pooled.mixing}
    data = {"kind": model.kind, "directed": model.directed, "labels": model.labels}
    data |= {name: array.tolist() for name, array in figures.items()} | {"notes": []} | model.info

    degree = "out-degree" if model.directed else "degree"
    columns = {"stratum": model.labels, "share": _percent(pooled.shares)}
    columns[f"mean {degree}"] = [f"{mean:.2f}" for mean in pooled.mean_degrees]
    if len(model.labels) <= _WIDEST_MIXING:
        columns |= {
            f"to {label}": _percent(shares) for label, shares in zip(model.labels, pooled.mixing.T, strict=True)
        }
    else:
        columns["to its own"] = _percent(pooled.mixing.diagonal())
    cells = [[name, *values] for name, values in columns.items()]
    widths = [max(map(len, column)) for column in cells]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in zip(*cells, strict=True)
    ]
    lines += ["The whole mixing table is in the output of --json."] * (len(model.labels) > _WIDEST_MIXING)
    return "\n".join([repr(model).strip("<>"), "", *lines, "", *model.info.get("notes", [])]).rstrip(), data


def _percent(shares: Any) -> list[str]:
    return [f"{share:.1%}" for share in shares]
