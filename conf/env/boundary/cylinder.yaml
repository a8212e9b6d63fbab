# Centred on the spawn.
shape: cylinder  # cylinder or box, centred on the spawn
limit_m: 6  # the cylinder's radius, or half of the box's side
min_altitude_m: 0.3  # the floor; it is above where a wreck rests
max_altitude_m: 6  # the top
margin_ratio: 0.3  # boundary_proximity begins this share of each limit before the edge
near_limit_m: 0.3  # a reset by the trainer this near to an edge counts as a failure
