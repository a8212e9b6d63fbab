# A 4 kg scale aerobat with a soft tail, little spare power, and ailerons that barely hold its torque.
name: giant
mass_kg: 4.0
inertia_kg_m2: [0.3, 0.6, 0.86]
span_m: 1.8
fuselage_side_m2: 0.26
wing: {area_m2: 0.62, washed_m2: 0.17, arm_m: 0.02, flap_share: 0.22, throw_deg: 23.5, misrigged_deg: 0}
tailplane: {area_m2: 0.13, washed_m2: 0.05, arm_m: 1.0, flap_share: 0.25, throw_deg: 20, misrigged_deg: 0.5}
fin: {area_m2: 0.08, washed_m2: 0.04, arm_m: 1.05, flap_share: 0.3, throw_deg: 20, misrigged_deg: 0.5}
propeller_diameter_m: 0.457
propeller_inertia_kg_m2: 0.001
side_thrust_deg: 1.5
down_thrust_deg: 0.0
battery_v: 22.2
motor_kv: 342
motor_ohm: 0.028
servo_deg_s: 200
servo_lag_s: 0.03
radio_delay_s: 0.04
expo: 0.25
reversed: []
