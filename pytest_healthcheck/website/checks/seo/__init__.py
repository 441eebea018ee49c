"""Whether search engines can find, read and present the site."""
