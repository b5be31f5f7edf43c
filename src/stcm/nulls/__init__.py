"""A null model: uniform samples among the graphs that share some structure with a network, and tests against them."""
