"""Edge review: people judge a random sample of a run's edges, blind, to measure its precision."""
