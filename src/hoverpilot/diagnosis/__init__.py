"""What `doctor` checks: the Link, the trainer and the receiver's channels."""
