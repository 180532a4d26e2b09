"""Exports and releases. Start at export.py."""
