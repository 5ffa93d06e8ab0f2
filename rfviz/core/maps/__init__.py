"""Pictures of the proximity: MDS, UMAP and the ordered heatmap."""
