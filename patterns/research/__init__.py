"""Comparing algorithms, and generating data."""
