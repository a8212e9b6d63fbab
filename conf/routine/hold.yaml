# The target stays at the hover point.
legs: []
