horizon_s: 0.5       # how far ahead the twin must predict
lead_s: 0.4  # seconds of earlier sticks that bring the servos and the motor up to date
held_out: 0.15  # the share of the flying that the fit never sees
min_seconds: 20  # less flying than this is refused
min_stick_spread: 0.02  # a stick whose standard deviation is under this has not moved enough
min_explained: 0.5  # each stick's movements must remove this share of the error that remains with it held still
