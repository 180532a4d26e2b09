"""Importing papers, annotations and vocabularies. Start at pipeline.py."""
