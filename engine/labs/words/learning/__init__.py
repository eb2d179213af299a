"""The cross-situational word learner."""
