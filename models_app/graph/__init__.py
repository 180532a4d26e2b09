"""The knowledge graph: gold and predicted relations gathered by concept, with their evidence and exports."""
