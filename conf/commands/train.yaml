# @package env
# Training meets more upsets and wind.
conditions:
  released: ${preset:{routine:0.3, fit:0.75, default:0.85}}
  cold: ${preset:{fit:0.2, default:0.15}}
  catch: ${preset:{link:0, default:${if:${oc.select:exam.conditions.catch,0},0.4,0}}}
  windy: ${preset:{routine:0.2, fit:0.7, default:0.5}}
  disturbance:
    wind_m_s: ${preset:{link:[0, 0], fit:[1.5, 2.3], default:[0.5, 2.3]}}
    gust_ratio: 0.25
readiness:
  timeout_s: ${if:${is:${simulator.name},realflight},3600,60}  # a long run must outlast a menu or a restart
