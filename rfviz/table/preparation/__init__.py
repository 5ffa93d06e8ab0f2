"""What is done to a table's values, fitted once and repeated on new rows."""
