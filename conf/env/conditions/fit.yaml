# For training in a fit: more wind, and more cold starts.
released: 0.75
cold: 0.2
windy: 0.7
disturbance: {wind_m_s: [1.5, 2.3]}
