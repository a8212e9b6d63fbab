defaults: [cylinder, _self_]

shape: box
limit_m: 8
