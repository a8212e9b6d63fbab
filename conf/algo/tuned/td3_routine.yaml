defaults: [td3_fit]
