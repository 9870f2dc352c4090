"""`mine` and `PatternSet`: the front door."""
