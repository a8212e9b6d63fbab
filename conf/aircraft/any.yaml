# Each episode draws an aircraft from this family. Where only one can be used, as by the PID pilot and the
# audit, it is the trainer. Ranges marked * are drawn evenly in the logarithm.
defaults: [trainer, _self_]

name: any
family:
  mass_kg: [0.2, 8]                # *
  span_at_1_kg_m: [0.9, 1.3]       # the span grows as mass ** 0.31
  propeller: [0.24, 0.34]          # its diameter, in spans; with the mass, this sets the slipstream

  thrust_to_weight: [1.25, 3.3]    # *
  thrust_exponent: [1.3, 2.1]
  motor_lag_s: [0.025, 0.3]        # *

  torque: [0.035, 0.085]           # the propeller's, over thrust × diameter
  aileron_load: [0.08, 0.87]       # the share of the throw that holds that torque
  spool_torque: [0.1, 4.5]
  roll_damping: [0.15, 4]          # *
  spin_drag: [0, 0.45]
  side_thrust_deg: [-0.5, 3.3]
  down_thrust_deg: [-1.5, 2]

  tail_area: [0.25, 0.65]          # of the tailplane in the slipstream, over the propeller's disc
  tail_throw_rad: [0.135, 0.55]    # * the angle of attack that full stick is worth
  tail_lever: [0.06, 0.115]        # inertia / (mass × tail arm), in spans
  rudder_over_elevator: [0.55, 1]  # in area
  least_wind_m_s: 2                # it has at least the throw to stop this from turning its nose
  scale_like: 0.25                 # the share whose ailerons, tail and throws all come from the weakest third
  misrigged: 0.08                  # of the throw
  sheltered: 0.35                  # the share whose tail feels less of a crosswind than a flat plate would,
  crossflow: [0.1, 1]              # * by this much
  body_area: [0.7, 2.6]            # of the wing in the slipstream, over the propeller's disc; it drags in a crosswind

  servo_lag_s: [0.01, 0.05]
  servo_rate: [5, 16]
  delay_s: [0.01, 0.065]
  expo: [0, 0.6]
  reversed: 0.35                   # the chance for each surface
  reversed_throttle: 0.12
  left_handed: 0.08                # the propeller turns the other way

  wings:                           # what the air does outside the slipstream
    aspect_ratio: [3.6, 6]
    lift_slope: [2, 4.2]           # for a radian
    stall_deg: [14, 28]
    drag: [0.03, 0.1]              # coefficient, at no lift
    thrust_fade: [0.1, 0.35]       # the thrust that is lost at the slipstream's speed, in weights
    roll_helix: [0.1, 0.55]        # * the wing tip's speed at full aileron, over the airspeed
    tail_outside: [0, 3]           # the tail's lift outside the slipstream, over that inside it at one speed
    fin_roll: [-2, 2]              # as the twin's parameters, at the most
    aileron_yaw: [-0.15, 0.08]

  traits:                          # each share is drawn by itself, so an aircraft may have several
    instant: 0.2                   # the share with no delay, and with servos that only have a top speed
    instant_servo_rate: [6, 40]    # *
    stalling: 0.25                 # the share whose tail stalls,
    stall: [0.5, 4.5]              # as the twin's elevator_stall and rudder_stall
    weak_rudder: 0.22              # the share with a small tail behind a heavy propeller:
    weak_elevator_share: [0.3, 1]  # * what is left of the elevator,
    weak_rudder_share: [0.12, 0.5] # * and of the rudder
    gyroscopic: [0.2, 2.6]
    draggy: 0.1                    # the share that slow down as a foam model does,
    axial_drag: [0.7, 2.2]
    uneven: 0.2                    # the share whose mass does not lie as a flat plate's
    inertia_coupling: [0, 1]
    inertia_asymmetry: [0, 0.7]
