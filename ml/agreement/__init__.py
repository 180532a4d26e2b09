"""Agreement between curators: aligning their annotations, the coefficients, and their intervals."""
