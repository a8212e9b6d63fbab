# @package env
# With coach.switch, you take off yourself. The coach and env.target need the trainer's own spawn.
episode_s: null
readiness:
  restart: ${if:${coach.switch},free,reposition}
  open_air_m: ${if:${coach.switch},3,${if:${is:${policy},coach},null,${if:${env.target},null,10}}}
  timeout_s: ${if:${coach.switch},3600,60}
