import pytest

from stcm import Network, StcmError


def test_the_largest_component_keeps_ids_and_order():
    network = Network([(4, 2), (2, 4), (2, 1), (0, 3)], list("abaab"), directed=True)
    weak, strong = network.largest_component(), network.largest_component(strong=True)
    assert (weak.nodes["id"].to_list(), weak.edges.tolist()) == ([1, 2, 4], [[2, 1], [1, 2], [1, 0]])
    assert strong.nodes.rows() == [(2, "a"), (4, "b")]
    assert "left out 3 nodes and 2 edges" in str(strong.report)


@pytest.mark.parametrize(
    ("edges", "attributes", "message"),
    [([(0, 2)], {}, "names node 2"), ([], {"age": [1]}, "1 values for 2"), ([], {"stratum": [1, 2]}, "'stratum'")],
)
def test_bad_parts_are_refused(edges, attributes, message):
    with pytest.raises(StcmError, match=message):
        Network(edges, [0, 0], attributes=attributes)
