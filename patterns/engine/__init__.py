"""Compiling kernels and running tasks: threads, progress and interrupts."""
