"""The paper's evaluation, run again: a `grid` of `cells` gives `results`, which `figures`, `laws` and `claims` read."""
