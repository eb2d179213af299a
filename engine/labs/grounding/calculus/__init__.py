"""The typed lambda calculus and the executor that all models of the lab share."""
