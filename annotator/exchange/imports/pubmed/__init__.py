"""Importing straight from PubMed and PMC."""
