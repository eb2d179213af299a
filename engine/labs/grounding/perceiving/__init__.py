"""The scene parser: a classifier for each word, learned together with the parser."""
