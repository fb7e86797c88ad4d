"""The parts of the estimator that the shading stages share. docs/path.md has their formulae."""
