"""The mention tagger: a conditional random field on words, with an optional encoder."""
