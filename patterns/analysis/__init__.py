"""What can be worked out from mined patterns: features and graphs."""
