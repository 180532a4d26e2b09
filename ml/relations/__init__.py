"""The relation model, which labels pairs of mentions, with its training and evaluation."""
