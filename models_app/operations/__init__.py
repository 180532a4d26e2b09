"""Backup, restore and project deletion, which span every app."""
