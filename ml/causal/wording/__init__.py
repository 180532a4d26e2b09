"""Rules that read a link's certainty and sign from the sentence's wording. No model is involved."""
