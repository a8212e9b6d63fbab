# When reset() may start an episode over the Link, and what interrupts one.
hold: [0, 0, 0.65, 0]  # the sticks between episodes; the env moves the throttle when it must
spawn_throttle: 0.85  # the power while a spawn is due, as its propeller may be stopped
min_altitude_m: 1.0  # an episode starts only above this height
max_tilt_deg: 20  # an episode starts only under this tilt
max_speed_m_s: 0.75  # an episode starts only under this speed, not counting free fall since the spawn
max_rate_deg_s: 90  # an episode starts only under this rate of turn

jump_m: 0.02  # a move that the velocity cannot explain is a reposition, past this size
jump_deg: 3  # a turn that the rates cannot explain is a reposition, past this size
fresh_s: 0.3  # how long after a reposition an episode may still start
reset_wait_s: 0.5  # how long to wait for the reset button to work, before closing the throttle
wreck_altitude_m: 0.3  # at or below this height the aircraft is down, even if no contact was felt
reposition_s: 12  # if the trainer leaves an undamaged aircraft down for this long, episodes continue from where it is

late_s: 0.03  # a longer step counts as late; the limit grows with a slower rate_hz or slower frames
max_gap_s: 0.25  # more physics time than this between two replies ends the episode
pause_s: 0.25  # this much wall time with no new physics time ends the episode
