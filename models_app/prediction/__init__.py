"""Running a trained model: over the unlabelled pool, or on text that a member gives it."""
