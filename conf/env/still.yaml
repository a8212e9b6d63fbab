defaults: [default, conditions/still, _self_]
