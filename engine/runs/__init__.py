"""Run folders, the training loop, devices and worker processes."""
