# The PID pilot's gains give accelerations, which the aircraft's parameters turn into sticks.
position: [1.3, 0.3, 1.8]  # P, I, D: m/s² for each metre, metre second and m/s
height: [5, 2.5, 4]
attitude: 3.5              # rad/s for each radian
rate: [8, 6]               # P, I: rad/s² for each rad/s and radian
max_lean_m_s2: 2.5
