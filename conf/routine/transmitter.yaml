# Your own sticks move the target. Elevator: north and south. Rudder: east and west. Throttle: up and down. Aileron: roll.
transmitter:
  speed_m_s: 0.8   # at full stick
  climb_m_s: 0.5
  spin_deg_s: 180
  dead_band: 0.1   # of each stick's travel from the centre
