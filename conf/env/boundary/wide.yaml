# For training in the twin: a recovery that overshoots the trainer's 6 m still has something to teach.
defaults: [cylinder, _self_]

limit_m: 9
