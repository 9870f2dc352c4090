"""The registry of miners, and one module for each algorithm."""
