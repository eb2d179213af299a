"""Inference: does a premise entail a hypothesis?"""
