"""What to suggest, and which card to ask about next."""
