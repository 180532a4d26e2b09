"""Trains and evaluates a causal model. pipeline.py runs the stages."""
