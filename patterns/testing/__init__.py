"""The definitions, written as plainly as possible, for holding miners against."""
