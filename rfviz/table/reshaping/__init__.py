"""From the table that people have to the one to cluster. `table/loading.py` has the order."""
