name: realflight
host: ${oc.env:RFLINK_HOST,127.0.0.1}
port: ${oc.env:RFLINK_PORT,18083}
timeout_s: 1.0  # for one request
