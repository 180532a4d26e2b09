"""Rules for where a name begins and ends, and for which names are one concept. No model is involved."""
