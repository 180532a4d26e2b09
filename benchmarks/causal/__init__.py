"""The causal pipeline against its paper. See docs/causal-models.md."""
