"""Accounts, projects, schemas, guidelines, members and roles, and archiving."""
