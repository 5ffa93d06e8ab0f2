"""What leaves rfviz: tables, summaries and documents."""
