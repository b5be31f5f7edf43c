"""Wire a plan so that it meets a clustering target."""

import numpy as np

from stcm.arrays import Floats, Ints
from stcm.generation.clustering.calibration import calibrate
from stcm.generation.clustering.copies import spread_over_copies
from stcm.generation.clustering.gap import Gap, Terms
from stcm.generation.clustering.mutual import reciprocate
from stcm.generation.clustering.slots import Links, Slots
from stcm.generation.clustering.target import Target
from stcm.generation.clustering.tuning import tune
from stcm.generation.plan import Plan, node_stubs, outward
from stcm.generation.request import Copies, Draw
from stcm.generation.wiring.exact import complete
from stcm.generation.wiring.groups import Groups, Sharding
from stcm.runtime.random import stream
from stcm.runtime.tasks import Workers
from stcm.structure.correlations import mutual_partners

_REHEARSAL_NODES = 10_000
_TUNABLE = 0.02  # the clustering that switches can add to that of groups, at a fair cost


def steer(draw: Draw, target: Target, rng: np.random.Generator, workers: Workers) -> tuple[Ints, Ints, Gap]:
    """The edges, any that a simple graph cannot have, and how near to the target they come."""
    plan = draw.plan
    rest, groups, good_enough = first_edges(draw, target, rng, workers)
    edges, impossible = complete(rest, groups, rng, workers)

    def measure(edges: Ints) -> Gap:
        return Gap.of(edges, len(plan.strata), plan.pools.directed, target, workers)

    gap = measure(edges)
    if len(edges) and abs(gap.measured.get("reciprocity", 0) - target.figures.get("reciprocity", 0)) > 0.01:
        excess = mutual_partners(gap.graph) - _mutual_partners_wanted(plan, draw.copies, target)
        edges = reciprocate(edges, plan, excess, stream(rng))
        gap = measure(edges)
    if (terms := gap.terms(edges)).cost() > good_enough:
        edges = approach(gap, terms, plan, len(edges), rng)
        gap = measure(edges)
    return edges, impossible, gap


def approach(gap: Gap, terms: Terms, plan: Plan, size: int, rng: np.random.Generator) -> Ints:
    """The `size` edges of the gap's graph, switched towards its target."""
    slots = Slots.of(Links(np.column_stack(gap.graph.links()), gap.graph.arcs), plan)
    # Groups alone come near to any number that is in reach, so a long search for one would only delay the error.
    tune(slots, terms, 30 * size + 2**25 if gap.target.profile else size + 2**22, stream(rng))
    return slots.links().edges(plan.pools.directed)


def first_edges(draw: Draw, target: Target, rng: np.random.Generator, workers: Workers) -> tuple[Plan, Groups, float]:
    """What the first edges leave of the plan, those edges, and the cost below which the graph needs no tuning."""
    plan, copies = draw.plan, draw.copies
    upscaled = copies is not None and len(copies.of_node) > len(copies.original.strata)
    if not (upscaled and target.observed):
        sharding = Sharding(plan, rng, target.figures.get("assortativity", 0))
        offered, lacking = calibrate(sharding, target, rng, workers)
        if lacking > _TUNABLE and draw.resized and len(plan.strata) > 4 * _REHEARSAL_NODES:
            # A target out of reach is refused after seconds on a small network, not minutes on the large one.
            steer(draw.resized(_REHEARSAL_NODES), target, rng, workers)[2].outcome()
        if lacking <= _TUNABLE or not upscaled:
            return *sharding.form_groups(offered, rng, workers), 1
    assert copies
    one = copies.original
    edges, _, gap = steer(Draw(one, Copies(one, np.arange(len(one.strata)))), target, rng, workers)
    gap.outcome()
    return spread_over_copies(plan, copies, edges, gap, rng, workers)


def _mutual_partners_wanted(plan: Plan, copies: Copies | None, target: Target) -> Floats:
    """As observed for copied nodes, and otherwise in proportion to the most that each node can have."""
    out = node_stubs(plan, outward(plan))
    shape = np.minimum(out, node_stubs(plan, plan.stubs) - out)
    if copies and target.observed and target.observed.mutual_partners:
        shape = np.minimum(shape, np.array(target.observed.mutual_partners)[copies.of_node])
    return shape * (target.figures["reciprocity"] * out.sum() / max(shape.sum(), 1))
