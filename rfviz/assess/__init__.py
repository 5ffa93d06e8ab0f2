"""What the clusters are worth, and what they are like, as facts."""
