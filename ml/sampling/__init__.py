"""Active learning: which sentences to label next, simulations of that, and labels that look wrong."""
