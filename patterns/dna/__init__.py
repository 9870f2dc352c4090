"""Motifs in DNA, RNA and protein: discovery, scanning and matrix files."""
