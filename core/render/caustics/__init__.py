"""The host's side of photon mapping: where photons are aimed, how many they are, and when they fly."""
