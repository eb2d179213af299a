"""The lecture's pixel version: an autoencoder and a VAE for small pictures."""
