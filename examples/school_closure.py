"""An epidemic among 100,000 people in Britain, with and without schools.

Needs the starsim and countries extras, and POLYMOD's diaries (doi:10.5281/zenodo.3874557) as a folder or zip:

    python examples/school_closure.py polymod
"""

import sys

import matplotlib.pyplot as plt
import starsim as ss

import stcm

diaries = stcm.read_survey(sys.argv[1]).where(country="GB")
model = stcm.fit_survey(diaries, population="United Kingdom", layers=True, households=True)
britain = model.sample(100_000, clustering={"school": 0.4, "work": 0.3, "community": 0.1}, seed=1)

figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
for name, network in {"Schools open": britain, "Schools closed": britain.without("school")}.items():
    flu = ss.SIR(beta=ss.perday(0.04), dur_inf=ss.days(5), init_prev=0.001, p_death=0)
    sim = ss.Sim(**network.to_starsim(), diseases=flu, dur=ss.days(80), dt=ss.days(1), rand_seed=1, verbose=0)
    results = sim.run().results.sir
    axes.plot(results.n_infected.values, label=name)
    print(f"{name}: {results.cum_infections[-1] / network.n:.1%} infected")

axes.set(xlabel="Day", ylabel="People infectious", title="An epidemic among 100,000 people in Britain")
axes.legend()
figure.savefig("school_closure.png", dpi=120)
