"""Distances between sequences, clusters, and their profiles and trends."""
