"""From a plan to edges."""
