name: realflight
host: ${oc.env:RFLINK_HOST,127.0.0.1}  # for simulator=realflight: its address
port: ${oc.env:RFLINK_PORT,18083}  # for simulator=realflight: the Link's port
timeout_s: 1.0  # how long to wait for one reply
# Receiver channels 5 to 12: a constant from 0 to 1, or a copy of a stick, such as aileron or -aileron.
channels: {ch5: 0.5, ch6: 0.5, ch7: 0.5, ch8: 0.5, ch9: 0.5, ch10: 0.5, ch11: 0.5, ch12: 0.5}
