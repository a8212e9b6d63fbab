# The PID pilot's gains give accelerations, which the aircraft's parameters turn into sticks.
position: [1.3, 0.3, 1.8]  # P, I and D of the horizontal loop: m/s² for each metre, metre second and m/s
height: [5, 2.5, 4]  # P, I and D of the height loop, in the same units
attitude: 3.5  # the rate of turn asked for each radian of tilt error
rate: [8, 6]  # P and I of the rate loop: rad/s² for each rad/s and radian
max_lean_m_s2: 2.5  # the largest sideways acceleration that it asks for
