"""Models of word association, and their test against human norms."""
