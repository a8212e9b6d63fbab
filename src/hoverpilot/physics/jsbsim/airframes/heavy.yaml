# A 7.5 kg freestyle model with a slow, massive propeller and no expo, whose three surfaces are all reversed.
name: heavy
mass_kg: 7.5
inertia_kg_m2: [0.85, 1.9, 2.65]
span_m: 2.3
fuselage_side_m2: 0.5
wing: {area_m2: 1.0, washed_m2: 0.28, arm_m: 0.03, flap_share: 0.33, throw_deg: 36, misrigged_deg: -1.0}
tailplane: {area_m2: 0.22, washed_m2: 0.11, arm_m: 1.3, flap_share: 0.5, throw_deg: 42, misrigged_deg: 2.0}
fin: {area_m2: 0.15, washed_m2: 0.09, arm_m: 1.4, flap_share: 0.6, throw_deg: 38, misrigged_deg: -1.5}
propeller_diameter_m: 0.61
propeller_inertia_kg_m2: 0.0055
side_thrust_deg: 3.0
down_thrust_deg: -0.5
battery_v: 44.4
motor_kv: 165
motor_ohm: 0.07
servo_deg_s: 180
servo_lag_s: 0.04
radio_delay_s: 0.025
expo: 0.0
reversed: [aileron, elevator, rudder]
