"""One package for each lab. Its `__init__` defines `LAB` and must not import torch."""
