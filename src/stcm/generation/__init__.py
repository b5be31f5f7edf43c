"""From a model to edges: a plan says who has which stubs, and a method wires them."""
