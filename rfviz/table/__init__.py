"""From the bytes of a file to the matrix that forests are grown on."""
