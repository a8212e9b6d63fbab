# The exams that a policy takes after training in the twin. exam= joins them, in place of its namesake.
defaults:
  - /exam@calm: calm
  - /exam@recovery: recovery
  - /exam@gusts: gusts
  - /exam@latency: latency
  - /exam@wind_limit: wind_limit
  - /exam@upset_limit: upset_limit
  - /exam@square: square
  - /exam@torque_roll: torque_roll
  - _self_

calm:
  skip: ${preset:{link:true, default:false}}
recovery:
  skip: ${preset:{link:true, default:false}}
gusts:
  skip: ${preset:{link:true, default:false}}
latency:
  skip: ${preset:{link:true, default:false}}
wind_limit:
  skip: ${preset:{link:true, default:false}}
upset_limit:
  skip: ${preset:{link:true, default:false}}
square:
  skip: ${preset:{link:true, routine:false, default:true}}
torque_roll:
  skip: ${preset:{link:true, rolling_routine:false, default:true}}
