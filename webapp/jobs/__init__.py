"""The work that runs outside the web process, and its supervision."""
