"""Charts of sites and their chemistry."""
