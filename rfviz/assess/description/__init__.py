"""What the clusters are, in the terms of the data."""
