defaults: [td3_link]
