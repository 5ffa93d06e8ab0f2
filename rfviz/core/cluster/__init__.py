"""From proximities to clusters and maps."""
