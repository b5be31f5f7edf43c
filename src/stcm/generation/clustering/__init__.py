"""Clustering as a target: start near it, measure, and close the gap with switches."""
