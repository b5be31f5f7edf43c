"""Thin commands over the public interface. NumPy and Numba stay off the `--help` path."""
