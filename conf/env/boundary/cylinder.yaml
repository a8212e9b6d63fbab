# Centred on the spawn.
shape: cylinder
limit_m: ${preset:{free_flight:10_000, default:6}}
min_altitude_m: 0.3   # above where a wreck rests
max_altitude_m: ${preset:{free_flight:10_000, default:6}}
margin_ratio: 0.3     # the proximity penalty begins this share of each limit before it
near_limit_m: 0.3     # a trainer reset this near to an edge is a failure
