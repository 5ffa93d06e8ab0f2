"""What each page shows, in a module or a package named after it."""

CONFIDENCE = "Confidence is how much of a row's likeness goes to its own cluster."
