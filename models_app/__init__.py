"""What models do: learning, prediction, the graphs of knowledge and causes, and backups."""
