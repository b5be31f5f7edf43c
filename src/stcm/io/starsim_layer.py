"""A layer as Starsim sees it. Its own module keeps Starsim optional, and lets a simulation be pickled."""

import starsim


class Layer(starsim.Network):  # type: ignore[misc]
    def step(self) -> None:
        """The edges stay as they are. Starsim warns of a network that does not say so."""
