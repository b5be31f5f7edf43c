"""Gives models, networks and measures their displays. It imports them late, since they depend on all three."""


class Displayed:
    """`print` and a notebook show a few lines of figures, and `repr` keeps to one."""

    def __str__(self) -> str:
        from stcm.reports.displays import display

        return str(display(self))

    def _repr_html_(self) -> str:
        from stcm.reports.displays import display

        return display(self)._repr_html_()
