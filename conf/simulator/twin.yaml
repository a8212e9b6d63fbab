# Our own batched model, in process. aircraft= or aircraft_file= chooses what it flies.
name: twin
