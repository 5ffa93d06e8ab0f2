"""Coordinates for pictures of the proximity: two kinds of MDS, and the ordered heatmap."""
