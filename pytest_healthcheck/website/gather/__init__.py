"""Turns the network, the browser and a site's sources into frozen evidence."""
