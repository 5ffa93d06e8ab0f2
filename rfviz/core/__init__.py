"""The method: arrays in, numbers out. It imports nothing else of rfviz.

Start at `published.py`, which is the published method from end to end. `methods.py` chooses between
that and the refined one, in `forest/growing.py` and `cluster/refined.py`.
"""
