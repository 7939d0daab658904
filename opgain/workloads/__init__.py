"""What runs on the simulated core."""
