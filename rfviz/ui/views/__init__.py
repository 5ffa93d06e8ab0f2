"""What each page shows, in a module or a package named after it."""
