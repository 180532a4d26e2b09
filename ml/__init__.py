"""Text, models, sampling and agreement, in plain Python. Nothing here imports Django."""
