"""Backups. create.py writes one and restore.py loads one; archive.py describes the file."""
