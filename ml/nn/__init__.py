"""What every network shares: encoders, the backbone, the training loop, int8 inference and model files."""
