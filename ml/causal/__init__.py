"""Extracts a graph of causes, and a disease's factors, from sentences (VanSchaik et al. 2023).

Start at extraction/pipeline.py or training/pipeline.py. findings.py holds the result's data structures.
"""
