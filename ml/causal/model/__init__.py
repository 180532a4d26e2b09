"""The networks of a causal model, and its file."""
