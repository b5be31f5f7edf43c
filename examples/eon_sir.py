"""An SIR epidemic in EoN (pip install EoN), on a layered population of Kenya. Needs the countries extra."""

import EoN
import numpy as np

import stcm

network = stcm.fit_country("Kenya", [0, 5, 20, 65], layers=True).sample(5000, seed=1)
for name, people in {"Schools open": network, "Schools closed": network.without("school")}.items():
    # An edge's rate is tau × its weight. Only surveys with durations give weights.
    weight = None if people.weights is None else "weight"
    days, susceptible, infected, recovered = EoN.fast_SIR(
        people.to_networkx(), tau=0.02, gamma=0.2, rho=0.01, transmission_weight=weight, rng=np.random.default_rng(1)
    )
    print(f"{name}: {recovered[-1] / people.n:.1%} infected")
