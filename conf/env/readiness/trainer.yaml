# When reset() may start an episode over the Link, and what interrupts one.
# Or `continue`, to start from the live aircraft; or `free`, where you fly it until it is in open air.
restart: ${preset:{free_flight:free, default:reposition}}
# An aircraft that is found or spawned above this height is caught, from any attitude. null never does that.
open_air_m: ${preset:{has_target:null, free_flight:3, fly:10, default:null}}
hold: [0, 0, 0.65, 0]   # the sticks while waiting, except for the throttle where the env needs it
spawn_throttle: 0.85    # of full power, while a spawn is due: its propeller may be stopped
timeout_s: ${preset:{free_flight:3600, default:60}}  # an interrupted connection can block the Link for about 30 s

# A ready aircraft
min_altitude_m: 1.0
max_tilt_deg: 20
max_speed_m_s: 0.75     # beyond free fall since the spawn
max_rate_deg_s: 90

# A reposition
jump_m: 0.02            # movement that the velocity does not explain
jump_deg: 3             # rotation that the rates do not explain
fresh_s: 0.3            # how long after one an episode may still start
reset_wait_s: 0.5       # for ResetAircraft to act, before the throttle is closed
wreck_altitude_m: 0.3   # at or below this the aircraft is down, even if no contact was felt
reposition_s: 12        # with none this long after it is down, an aircraft that can fly goes on as `continue`

# The clock
late_s: 0.03            # a longer step is late; periods over 20 ms and frames over 10 ms add their excess
max_gap_s: 0.25         # more physics time than this between two replies ends the episode
pause_s: 0.25           # so does this much wall time without any
