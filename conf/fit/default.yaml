horizon_s: 0.5       # how far ahead the twin must predict
lead_s: 0.4          # of earlier sticks, to bring the servos and motor up to date
held_out: 0.15       # share of the flying that the fit never sees
min_seconds: 20
min_stick_spread: 0.02
min_explained: 0.5   # share of the error with a stick held still that the stick's own movements must remove
