"""Applies a trained model to sentences, and gives Findings. pipeline.py runs the stages."""
