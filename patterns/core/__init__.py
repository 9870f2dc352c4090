"""The database, patterns, matching and the arrays of a result. Knows no miner and no format."""
