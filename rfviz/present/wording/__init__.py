"""Results as sentences. Nothing here imports `analysis`, so stages may call it."""
