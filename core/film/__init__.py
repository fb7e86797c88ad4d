"""The film, in which samples accumulate, and its way to the screen: denoising and tone mapping."""
