"""Triangles and degree correlations of plain edge arrays, which fitting, generation and analysis all need."""
