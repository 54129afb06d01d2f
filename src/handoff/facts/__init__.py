"""Facts: their citations, their life and their rank."""
