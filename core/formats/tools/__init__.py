"""Other annotation tools and research corpora, one file each."""
