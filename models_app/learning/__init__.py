"""Training a project's model: rounds, model versions, the Model page and label review."""
