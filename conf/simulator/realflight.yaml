name: realflight
host: ${oc.env:RFLINK_HOST,127.0.0.1}
port: ${oc.env:RFLINK_PORT,18083}
timeout_s: 1.0  # for one request
# Receiver channels 5 to 12: a constant from 0 to 1, or a copy of a stick, such as aileron or -aileron.
channels: {ch5: 0.5, ch6: 0.5, ch7: 0.5, ch8: 0.5, ch9: 0.5, ch10: 0.5, ch11: 0.5, ch12: 0.5}
