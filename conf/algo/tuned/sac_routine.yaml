defaults: [sac_fit]
