"""The semantic parser: a structured perceptron over candidate logical forms."""
