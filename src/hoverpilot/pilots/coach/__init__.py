"""`fly policy=coach`: a person flies, and the generalist steps in before they lose the aircraft."""
