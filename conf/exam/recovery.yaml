# From the spawn, neutral surfaces at hover throttle until 3 s pass or the tilt reaches 20 degrees.
# Over the Link, a cold motor is first brought up to speed.
defaults: [calm, _self_]

release_s: 3
conditions: {offset_m: 0, tilt_deg: 0}
