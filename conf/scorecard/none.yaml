# Only exam=.
{}
