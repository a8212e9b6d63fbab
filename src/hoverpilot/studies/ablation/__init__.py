"""What each part of a design is worth."""
