"""Edges, chains, centrality and ranked factors, computed from Findings. Importable without torch."""
