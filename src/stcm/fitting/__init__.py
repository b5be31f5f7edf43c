"""From surveys, matrices and networks to models."""
