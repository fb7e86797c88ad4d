"""Wavelight's front ends: the command line, the headless run and the viewport."""
