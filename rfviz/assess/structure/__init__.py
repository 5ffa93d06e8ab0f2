"""Are there groups, and do the clusters hold?"""
