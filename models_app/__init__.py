"""What models do: rounds and model versions."""
