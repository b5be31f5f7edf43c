"""From a model's figures to a plan."""
