"""What runs on the simulated core. Nothing here names an accelerator."""
