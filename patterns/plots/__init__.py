"""Figures from plain lists, frames and arrays."""
