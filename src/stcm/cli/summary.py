"""A fitted model in figures."""

from typing import Any

import stcm

_WIDEST_MIXING = 16


def model_summary(model: "stcm.Model") -> tuple[str, dict[str, Any]]:
    """As text and as JSON data."""
    from stcm.reports.displays import strata_table
    from stcm.reports.layers import model_layer_tables
    from stcm.reports.subjects import pooled

    means = pooled(model)
    figures = {"shares": means.shares, "mean_degrees": means.mean_degrees, "mixing": means.mixing}
    data = {"kind": model.kind, "directed": model.directed, "labels": model.labels}
    data |= {name: array.tolist() for name, array in figures.items()} | {"notes": []} | model.info

    lines = [str(strata_table(means, most_rows=None, widest=_WIDEST_MIXING))]
    lines += ["The whole mixing table is in the output of --json."] * (len(model.labels) > _WIDEST_MIXING)
    if isinstance(model, stcm.LayeredModel):
        lines += ["", *map(str, model_layer_tables(model))]
        data["layers"] = {
            name: {"mean_degrees": layer.mean_degrees.tolist(), "mixing": layer.mixing.tolist()}
            for name, layer in model.by_layer().items()
        }
    return "\n".join([repr(model).strip("<>"), "", *lines, "", *model.info.get("notes", [])]).rstrip(), data
